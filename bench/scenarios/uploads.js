// gRPC reads a message before a handler can check its key, so these uploads carry none.

import { readFileSync } from "node:fs";
import http2 from "node:http2";
import { setTimeout as sleep } from "node:timers/promises";

import { parse } from "yaml";

import { connect, ROLES } from "../../tests/harness/index.js";
import { MIB, PAYLOAD } from "../payload.js";
import { PosternTrial } from "../postern.js";
import { format, HUNDRED } from "./scenario.js";

/** @typedef {import("./scenario.js").Scenario} Scenario */

const UPLOADS = 80;
const STALL_MS = 3000;
const LONGEST_UPLOAD_MS = 10_000;
const PIECE = Buffer.alloc(MIB / 4);

/** The sender and the sweeper serve nothing but health and reflection. */
const PATHS = {
  relay: "/postern.v1.EventService/Emit",
  dispatcher: "/postern.v1.ConsumerService/Claim",
  admin: "/postern.v1.EndpointService/CreateEndpoint",
  sender: "/grpc.health.v1.Health/Check",
  sweeper: "/grpc.health.v1.Health/Check",
};

/**
 * @param {string} role
 * @returns {number} The chart's limit on its memory, in MB.
 */
function limitOf(role) {
  const path = new URL("../../deploy/helm/postern/values.yaml", import.meta.url);
  const { memory } = parse(readFileSync(path, "utf8"))[role].resources.limits;
  return (parseInt(memory) * MIB * (memory.endsWith("Gi") ? 1024 : 1)) / 1e6;
}

/**
 * Sends all of a message but its last byte, on a connection of its own.
 *
 * @param {string} address
 * @param {string} path
 * @param {number} bytes The size that it declares.
 * @returns {{sent: Promise<unknown>, close: () => void}} `sent` also settles if the server ends
 *   the call or is slow to read it.
 */
function upload(address, path, bytes) {
  const session = http2.connect(`http://${address}`).on("error", () => {});
  const headers = { ":method": "POST", ":path": path, "content-type": "application/grpc" };
  const stream = session.request({ ...headers, te: "trailers" }).on("error", () => {});
  const ended = new Promise((resolve) => stream.on("close", resolve).resume());
  /** @param {Buffer} piece */
  const write = (piece) => new Promise((resolve) => stream.write(piece, resolve));
  const send = async () => {
    const prefix = Buffer.alloc(5);
    prefix.writeUInt32BE(bytes, 1);
    await write(prefix);
    for (let left = bytes - 1; left > 0 && !stream.closed && !stream.destroyed;) {
      await write(PIECE.subarray(0, left));
      left -= PIECE.length;
    }
  };
  const patience = sleep(LONGEST_UPLOAD_MS, undefined, { ref: false });
  return { sent: Promise.race([send(), ended, patience]), close: () => session.destroy() };
}

/**
 * Repeats a call until `work` ends.
 *
 * @param {Promise<unknown>} work
 * @param {(options: {deadline: number}) => Promise<unknown>} call
 */
async function callDuring(work, call) {
  const ended = work.then(() => true);
  let [made, failed] = [0, 0];
  do {
    made++;
    await call({ deadline: Date.now() + 5000 }).catch((error) => {
      if (failed++ === 0) console.error(`uploads: a call failed: ${error.message}`);
    });
  } while (!(await Promise.race([ended, sleep(10)])));
  return [made, failed];
}

/** @type {Scenario["run"]} */
async function run(scope, rig) {
  const trial = await PosternTrial.start(scope, rig, HUNDRED);
  const { api, replicas } = trial.postern;
  const { id } = await api.createEndpoint({
    endpoint: { kind: "PULL", types: ["*"], tenant: "listener" },
  });
  /** @type {Record<string, (options: {deadline: number}) => Promise<unknown>>} */
  const keyed = {
    relay: (options) => api.emit({ type: "invoice.paid", payload: PAYLOAD }, options),
    dispatcher: (options) => api.claim({ endpoint_id: id }, options),
    admin: (options) => api.getEndpoint({ id }, options),
  };

  /** @param {import("../../tests/harness/service.js").Role} role */
  const burden = async (role) => {
    /** @param {number} bytes */
    const begin = (bytes) => upload(replicas[role][0].address, PATHS[role], bytes);
    const uploads = Array.from({ length: rig.scaled(UPLOADS) }, () => begin(8 * MIB));
    await Promise.all(uploads.map(({ sent }) => sent));
    uploads.push(begin(rig.scaled(1024 * MIB)));
    await uploads.at(-1).sent;
    await sleep(rig.scaled(STALL_MS));
    for (const { close } of uploads) close();
  };

  /** @type {import("./scenario.js").Figures} */
  const calls = {};
  const { figures } = await trial.measure(async () => {
    for (const role of ROLES) {
      const { check } = connect(scope, replicas[role][0].address);
      const call = keyed[role] ?? ((options) => check({}, options));
      await call({ deadline: Date.now() + 5000 });
      [calls[`made.${role}`], calls[`failed.${role}`]] = await callDuring(burden(role), call);
    }
  });
  return { ...calls, ...figures };
}

/** @type {Scenario} */
export const STALLED_UPLOADS = {
  name: "uploads",
  title: "80 stalled uploads of 8 MiB and one of 1 GiB, at each gRPC port",
  run,
  judge: (figures) =>
    ROLES.flatMap((role) => {
      const [memory, made, failed] = ["memory", "made", "failed"].map(
        (name) => figures[`${name}.${role}`],
      );
      const limit = limitOf(role);
      return [
        {
          figure: `${role} ${format(memory)} MB`,
          spread: `memory.${role}`,
          target: `< ${format(limit)} MB`,
          met: memory < limit,
        },
        {
          figure: `${format(failed)} of ${format(made)} calls failed`,
          spread: `failed.${role}`,
          target: "0",
          met: failed === 0,
        },
      ];
    }),
};
