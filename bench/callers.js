// An HTTP client that sends prebuilt requests on raw sockets. Node's own would use more CPU than
// the server that it measures.

import { randomUUID } from "node:crypto";
import { connect } from "node:net";

import { PAYLOAD } from "./payload.js";

const TIMEOUT_MS = 45_000;

/** Each read is consumed before the next, so all callers share this. */
const READ_BUFFER = Buffer.alloc(64 << 10);

/** @typedef {{status: number, body: string}} Answer */

/**
 * @param {string} path
 * @param {string} key
 * @param {string} body JSON.
 * @param {string} [headers] More of them, each with its line break.
 */
const postAt = (path, key, body, headers = "") =>
  Buffer.from(
    `POST ${path} HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer ${key}\r\n${headers}` +
      `Content-Type: application/json\r\nContent-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`,
  );

/**
 * @param {string} method Such as "EventService/Emit".
 * @param {string} key
 * @param {string} body JSON.
 */
export const post = (method, key, body) => postAt(`/postern.v1.${method}`, key, body);

/** @param {string} path */
export const get = (path) => Buffer.from(`GET ${path} HTTP/1.1\r\nHost: bench\r\n\r\n`);

/**
 * @param {string} key
 * @param {number} tenant
 */
export const emit = (key, tenant) =>
  post(
    "EventService/Emit",
    key,
    `{"type":"invoice.paid","tenant":"t${tenant}","payload":${PAYLOAD}}`,
  );

/**
 * A message as Svix's SDKs send it, with an idempotency key of its own.
 *
 * @param {string} key
 * @param {number} tenant
 */
export const svixMessage = (key, tenant) =>
  postAt(
    `/api/v1/app/t${tenant}/msg?with_content=false`,
    key,
    `{"eventType":"invoice.paid","payload":${PAYLOAD}}`,
    `Idempotency-Key: ${randomUUID()}\r\n`,
  );

/** One kept-alive connection, with one request out at a time. */
export class Caller {
  #text = "";
  /** @type {{resolve: (answer: Answer) => void, reject: (error: Error) => void} | undefined} */
  #waiting;

  /** @param {string} origin */
  constructor(origin) {
    const { hostname: host, port } = new URL(origin);
    const onread = { buffer: READ_BUFFER, callback: this.#read.bind(this) };
    this.socket = connect({ host, port: Number(port), noDelay: true, onread })
      .setTimeout(TIMEOUT_MS, () => this.#waiting?.reject(new Error(`${origin} did not answer`)))
      .on("error", (error) => this.#waiting?.reject(error))
      .on("close", () => this.#waiting?.reject(new Error(`${origin} closed the connection`)));
  }

  /**
   * @param {Buffer} request
   * @returns {Promise<Answer>}
   */
  send(request) {
    return new Promise((resolve, reject) => {
      this.#waiting = { resolve, reject };
      if (this.socket.destroyed) reject(new Error("the connection is closed"));
      else this.socket.write(request);
    });
  }

  /**
   * Throws unless the answer has that status.
   *
   * @param {Buffer} request
   * @returns {Promise<number>} The milliseconds that it took.
   */
  async time(request, expected = 200) {
    const start = performance.now();
    const { status, body } = await this.send(request);
    if (status !== expected) throw new Error(`a call was answered with ${status}: ${body}`);
    return performance.now() - start;
  }

  close() {
    this.socket.destroy();
  }

  /** @param {number} bytes */
  #read(bytes) {
    const text = (this.#text += READ_BUFFER.toString("latin1", 0, bytes));
    const body = text.indexOf("\r\n\r\n") + 4;
    if (body < 4 || text.length < body + Number(/^content-length: (\d+)/im.exec(text)[1])) {
      return true;
    }
    const waiting = this.#waiting;
    [this.#text, this.#waiting] = ["", undefined];
    waiting?.resolve({ status: Number(text.slice(9, 12)), body: text.slice(body) });
    return true;
  }
}

/**
 * Makes calls until `next` has no more, and throws if one gets another status.
 *
 * @param {string} origin
 * @param {(n: number) => Buffer | undefined} next
 * @param {{callers?: number, status?: number}} [options]
 * @returns {Promise<number[]>} The milliseconds that each took.
 */
export async function drive(origin, next, { callers = 1, status = 200 } = {}) {
  /** @type {number[]} */
  const times = [];
  let started = 0;
  const all = Array.from({ length: callers }, () => new Caller(origin));
  /** @param {Caller} caller */
  const work = async (caller) => {
    for (let request; (request = next(started++));) times.push(await caller.time(request, status));
  };
  try {
    await Promise.all(all.map(work));
  } finally {
    for (const caller of all) caller.close();
  }
  return times;
}
