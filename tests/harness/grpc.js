import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";

import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import health from "grpc-health-check";

const PROTO = fileURLToPath(new URL("../../proto/", import.meta.url));
const DEADLINE = 45_000;

/**
 * @param {string[]} files
 * @param {Function} longs What 64-bit integers become.
 */
const load = (files, longs) =>
  loadSync(files, { includeDirs: [PROTO], keepCase: true, longs, enums: String, defaults: true });

/** @param {string} folder */
const filesIn = (folder) => readdirSync(PROTO + folder).map((file) => `${folder}/${file}`);

// The internal API's ids and tokens use all 64 bits, which a Number would round.
const definitions = {
  ...load(filesIn("postern/internal/v1"), String),
  ...load([...filesIn("postern/v1"), health.protoPath], Number),
};

/** @param {(service: string) => boolean} include */
const methodsOf = (include) =>
  Object.entries(definitions)
    .filter(([name, definition]) => !definition.format && include(name))
    .flatMap(([, service]) => Object.values(service));

/** @param {string} prefix Of the services' full names. */
const methodsByName = (prefix) =>
  Object.fromEntries(
    methodsOf((name) => name.startsWith(prefix)).map((it) => [it.originalName, it]),
  );

/** Every public RPC, with its path, options and codecs, under its name in a Client. */
export const PUBLIC_METHODS = methodsByName("postern.v1.");

/** The same for the RPCs that the services call on each other. */
export const INTERNAL_METHODS = methodsByName("postern.internal.");

/** The path of every RPC of Postern's, including any that share a name. */
export const RPC_PATHS = methodsOf((name) => name.startsWith("postern.")).map(({ path }) => path);

/**
 * One function for each RPC, named as in `createEndpoint`. Messages have the protos' field names,
 * with enums as text. A failure is an Error whose `status` reads like "NOT_FOUND" and whose
 * `details` is the server's message. A Buffer is sent as the encoded request.
 *
 * @typedef {Record<string, (request?: object, options?: grpc.CallOptions) => Promise<any>>} Client
 */

/**
 * Metadata to send with every call. A name that ends in `-bin` takes Buffers, and an array sends
 * the name once for each value.
 *
 * @typedef {Record<string, string | Buffer | (string | Buffer)[]>} Metadata
 */

/**
 * Calls wait for the server to be reachable, up to their deadline.
 *
 * @param {import("./scope.js").Scope} scope
 * @param {string} target
 * @param {string} [credential]
 * @param {(service: string) => boolean} [include] Picks services by their full name.
 * @param {Metadata} [extra]
 * @returns {Client}
 */
export function connect(scope, target, credential, include = () => true, extra = {}) {
  const channel = new grpc.Client(target, grpc.credentials.createInsecure(), {
    "grpc.enable_http_proxy": 0,
    "grpc.use_local_subchannel_pool": 1,
    "grpc.initial_reconnect_backoff_ms": 50,
    "grpc.max_reconnect_backoff_ms": 250,
    "grpc.service_config": JSON.stringify({ loadBalancingConfig: [{ round_robin: {} }] }),
  });
  scope.after(() => channel.close());

  const call = (method, request, options) =>
    new Promise((resolve, reject) => {
      const metadata = new grpc.Metadata({ waitForReady: true });
      if (credential) metadata.set("authorization", `Bearer ${credential}`);
      for (const [name, values] of Object.entries(extra)) {
        for (const value of [values].flat()) metadata.add(name, value);
      }
      channel.makeUnaryRequest(
        method.path,
        Buffer.isBuffer(request) ? (bytes) => bytes : method.requestSerialize,
        method.responseDeserialize,
        request,
        metadata,
        { deadline: Date.now() + DEADLINE, ...options },
        (error, response) => {
          if (error) reject(Object.assign(error, { status: grpc.status[error.code] }));
          else resolve(response);
        },
      );
    });

  return Object.fromEntries(
    methodsOf(include).map((method) => [
      method.originalName,
      (request = {}, options = {}) => call(method, request, options),
    ]),
  );
}

/**
 * @param {number} ms
 * @returns {{seconds: number, nanos: number}} A protobuf Duration.
 */
export function duration(ms) {
  return { seconds: Math.trunc(ms / 1000), nanos: Math.round((ms % 1000) * 1e6) };
}

/**
 * @param {Date | number} time
 * @returns {{seconds: number, nanos: number}} A protobuf Timestamp.
 */
export function timestamp(time) {
  return duration(Number(time));
}

/**
 * @param {{seconds: number, nanos: number}} value A Duration or a Timestamp.
 * @returns {number}
 */
export function millis({ seconds, nanos }) {
  return seconds * 1000 + nanos / 1e6;
}
