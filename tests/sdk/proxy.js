import { PUBLIC_METHODS, startReceiver } from "../harness/index.js";

const PASSED = ["authorization", "content-type", "idempotency-key", "postern-tenant-bin"];
const METHODS = new Map(Object.values(PUBLIC_METHODS).map((method) => [method.path, method]));

/**
 * @typedef {object} Call
 * @property {string} name As in "Claim".
 * @property {number} number Counts the calls of this name from 1.
 * @property {number} at
 * @property {Record<string, string>} headers
 * @property {any} request
 * @property {(changes?: object) => Promise<object>} forward Gives admin's answer to the request.
 * @property {(response: object) => object} reply Gives an answer that the test has made up.
 */

/**
 * Stands between an SDK and admin, so that a test can see each call and decide what becomes of it.
 *
 * @param {import("../e2e/support.js").Site} site
 * @param {(call: Call) => unknown} [script] Returns an answer, as a receiver's script does.
 */
export async function startProxy(site, script = (call) => call.forward()) {
  /** @type {Call[]} */
  const calls = [];
  const named = (name) => calls.filter((call) => call.name === name);

  const { port } = await startReceiver(site.t, ({ path, headers, body, at }) => {
    const method = METHODS.get(path);
    const name = path.split("/").at(-1);
    const request = method.requestDeserialize(body);
    const forward = async (changes) => {
      const response = await fetch(site.postern.env.POSTERN_CONSOLE_URL + path, {
        method: "POST",
        headers: Object.entries(headers).filter(([header]) => PASSED.includes(header)),
        body: changes ? method.requestSerialize({ ...request, ...changes }) : body,
      });
      return {
        status: response.status,
        headers: { "content-type": response.headers.get("content-type") },
        body: Buffer.from(await response.arrayBuffer()),
      };
    };
    const reply = (response) => ({
      status: 200,
      headers: { "content-type": "application/proto" },
      body: method.responseSerialize(response),
    });
    calls.push({ name, number: named(name).length + 1, at, headers, request, forward, reply });
    return script(calls.at(-1));
  });

  const env = { POSTERN_CONSOLE_URL: `http://127.0.0.1:${port}`, POSTERN_API_KEY: site.key };
  return { calls, named, env };
}
