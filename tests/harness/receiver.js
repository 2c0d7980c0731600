import http from "node:http";
import https from "node:https";

import { listen } from "./sockets.js";
import { until } from "./until.js";

/** An answer that leaves the response alone: it never comes, unless the script writes it. */
export const HANG = Symbol("hang");

/** An answer that breaks the connection. */
export const RESET = Symbol("reset");

/**
 * @typedef {number | {status: number, headers?: object, body?: string | Buffer} | symbol} Answer
 * @typedef {(request: Request, response: http.ServerResponse) => Answer | Promise<Answer>} Script
 */

/** A request whose body has arrived in full. */
class Request {
  /** When it arrived, in milliseconds since the epoch. */
  at = Date.now();
  /** @type {number | undefined} The status that the script chose. */
  status;

  /**
   * @param {http.IncomingMessage} message
   * @param {Buffer} body
   * @param {number} number Counts the receiver's requests from 1.
   */
  constructor({ method, url, headers, socket }, body, number) {
    this.method = method;
    this.path = url;
    this.headers = headers;
    this.body = body;
    this.number = number;
    this.remotePort = socket.remotePort;
  }

  get text() {
    return this.body.toString();
  }

  get json() {
    return JSON.parse(this.text);
  }
}

/** A loopback server that records what it is sent and answers as it is told. */
export class Receiver {
  /** @type {Request[]} */
  requests = [];
  /** How many requests are unanswered now. */
  open = 0;
  /** The most that were unanswered at once. */
  peak = 0;
  /** @type {string} */
  url;
  /** @type {number} */
  port;
  /** @type {Set<import("node:net").Socket>} */
  sockets;

  /** @param {Answer | Script} answer Can be replaced at any time. */
  constructor(answer) {
    this.answer = answer;
  }

  /**
   * Waits for at least `count` requests.
   *
   * @param {number} count
   * @param {number} [timeout]
   * @returns {Promise<Request[]>} All of them so far.
   */
  async received(count, timeout) {
    await until(() => this.requests.length >= count, `${count} requests at ${this.url}`, timeout);
    return [...this.requests];
  }

  /**
   * @param {http.IncomingMessage} message
   * @param {Buffer} body
   * @param {http.ServerResponse} response
   */
  async handle(message, body, response) {
    const request = new Request(message, body, this.requests.length + 1);
    this.requests.push(request);
    this.peak = Math.max(this.peak, ++this.open);
    response.on("close", () => this.open--);

    const script = this.answer;
    const answer = await (typeof script === "function" ? script(request, response) : script);
    if (answer === RESET) message.socket.destroy();
    if (typeof answer === "symbol") return;
    const reply = typeof answer === "number" ? { status: answer } : answer;
    request.status = reply.status;
    response.writeHead(reply.status, reply.headers).end(reply.body);
  }
}

/**
 * @param {import("./scope.js").Scope} scope
 * @param {Answer | Script} [answer]
 * @param {{tls?: {key: Buffer, cert: Buffer}, port?: number}} [options]
 * @returns {Promise<Receiver>}
 */
export async function startReceiver(scope, answer = 200, { tls, port } = {}) {
  const receiver = new Receiver(answer);
  const server = tls ? https.createServer(tls) : http.createServer();
  server.keepAliveTimeout = 0;
  server.on("request", (message, response) => {
    const chunks = [];
    message.on("data", (chunk) => chunks.push(chunk));
    message.on("end", () =>
      receiver.handle(message, Buffer.concat(chunks), response).catch((error) => {
        // A test can end while a script still waits for a service, which is then stopped under it.
        if (!scope.ending) throw error;
      }),
    );
  });
  Object.assign(receiver, await listen(scope, server, port));
  receiver.url = `${tls ? "https" : "http"}://127.0.0.1:${receiver.port}/hook`;
  return receiver;
}

/**
 * An answer that the test gives later.
 *
 * @returns {Promise<Answer> & {open: (answer: Answer) => void}}
 */
export function gate() {
  let open;
  return Object.assign(new Promise((resolve) => (open = resolve)), { open });
}
