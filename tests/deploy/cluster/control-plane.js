import { generateKeyPairSync, randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import https from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";

import { createAuthority, Process, until } from "../../harness/index.js";
import { freePort } from "../../harness/ports.js";

const CONTROLLERS = "deployment,replicaset,job,serviceaccount,garbagecollector";

/**
 * @typedef {object} ControlPlane
 * @property {Record<string, string>} env Points helm and kubectl at it, and at nothing else.
 * @property {(method: string, path: string, body?: object) => Promise<any>} call Throws an
 *   Error with a `status` if the API server refuses.
 */

/**
 * Starts etcd, kube-apiserver and kube-controller-manager, on loopback only.
 *
 * @param {import("../../harness/scope.js").Scope} scope
 * @returns {Promise<ControlPlane>}
 */
export async function startControlPlane(scope) {
  const home = scope.directory();
  const file = (name, content) => {
    writeFileSync(join(home, name), content);
    return join(home, name);
  };
  const start = (program, flags) => {
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    const child = new Process(program, args);
    scope.after(() => child.kill());
    scope.onFailure(() => child.tail());
    return child;
  };
  const loopback = async (scheme) => `${scheme}://127.0.0.1:${await freePort()}`;

  const store = await loopback("http");
  const etcd = start("etcd", {
    "data-dir": join(home, "etcd"),
    "listen-client-urls": store,
    "advertise-client-urls": store,
    "listen-peer-urls": await loopback("http"),
    "unsafe-no-fsync": true,
  });
  await etcd.logged(/ready to serve client requests/);

  const authority = await createAuthority(scope);
  const { key, cert } = await authority.issue();
  const token = randomBytes(16).toString("hex");
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const signingKey = file("signing.pem", privateKey.export({ type: "sec1", format: "pem" }));
  const server = await loopback("https");
  start("kube-apiserver", {
    "etcd-servers": store,
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "secure-port": new URL(server).port,
    "endpoint-reconciler-type": "none",
    "service-cluster-ip-range": "10.96.0.0/16",
    "tls-cert-file": file("server.pem", cert),
    "tls-private-key-file": file("server.key", key),
    "token-auth-file": file("tokens.csv", `${token},test,test,system:masters\n`),
    "authorization-mode": "RBAC",
    "service-account-issuer": server,
    "service-account-key-file": signingKey,
    "service-account-signing-key-file": signingKey,
  });

  const call = caller(scope, server, token, readFileSync(authority.bundle));
  await until(() => call("GET", "/readyz").catch(() => false), "the API server", 120_000);

  const kubeconfig = file(
    "kubeconfig",
    JSON.stringify({
      "current-context": "test",
      contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
      clusters: [{ name: "test", cluster: { server, "certificate-authority": authority.bundle } }],
      users: [{ name: "test", user: { token } }],
    }),
  );
  start("kube-controller-manager", {
    kubeconfig,
    controllers: CONTROLLERS,
    "secure-port": 0,
    "leader-elect": false,
    "kube-api-qps": 200,
  });
  // HELM_KUBEAPISERVER and HELM_KUBECONTEXT would outrank the file.
  const helm = { HELM_KUBEAPISERVER: server, HELM_KUBECONTEXT: "test" };
  return { call, env: { KUBECONFIG: kubeconfig, KUBECACHEDIR: home, ...helm } };
}

/**
 * @param {import("../../harness/scope.js").Scope} scope
 * @param {string} server
 * @param {string} token
 * @param {Buffer} ca
 * @returns {ControlPlane["call"]}
 */
function caller(scope, server, token, ca) {
  const agent = new https.Agent({ ca, keepAlive: true });
  scope.after(() => agent.destroy());
  return async (method, path, body) => {
    const headers = {
      authorization: `Bearer ${token}`,
      "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
    };
    const response = await new Promise((resolve, reject) => {
      https
        .request(server + path, { agent, method, headers }, resolve)
        .on("error", reject)
        .end(JSON.stringify(body));
    });
    const answer = await text(response);
    const status = response.statusCode;
    if (status >= 300) throw Object.assign(new Error(`${method} ${path}: ${answer}`), { status });
    return response.headers["content-type"] === "application/json" ? JSON.parse(answer) : answer;
  };
}
