import { randomUUID } from "node:crypto";
import http from "node:http";
import https from "node:https";

import { OAuth2Server } from "oauth2-mock-server";

import { listen } from "./sockets.js";

/**
 * @typedef {object} Grant
 * @property {Record<string, string>} form
 * @property {string} [authorization]
 * @property {string} token
 * @property {number} at When it was answered, in milliseconds since the epoch.
 */

/**
 * @typedef {object} TokenServer
 * @property {string} url
 * @property {Grant[]} grants
 */

/**
 * Starts an OAuth2 server that gives a token to any client.
 *
 * @param {import("./scope.js").Scope} scope
 * @param {object} [options]
 * @param {number} [options.lifetime] Of a token, in seconds.
 * @param {https.ServerOptions} [options.tls]
 * @returns {Promise<TokenServer>}
 */
export async function startTokenServer(scope, { lifetime = 3600, tls } = {}) {
  const { issuer, service } = new OAuth2Server();
  await issuer.keys.generate("ES256");
  /** @type {Grant[]} */
  const grants = [];
  service.on("beforeTokenSigning", ({ payload }) => (payload.jti = randomUUID()));
  service.on("beforeResponse", ({ body }, { body: form, headers: { authorization } }) => {
    body.expires_in = lifetime;
    grants.push({ form: { ...form }, authorization, token: body.access_token, at: Date.now() });
  });

  const server = tls ? https.createServer(tls) : http.createServer();
  const { port } = await listen(scope, server.on("request", service.requestHandler));
  issuer.url = `${tls ? "https" : "http"}://127.0.0.1:${port}`;
  return { url: `${issuer.url}/token`, grants };
}
