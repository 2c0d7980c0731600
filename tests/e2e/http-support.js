// Words for the tests that speak HTTP to Postern.

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { buffer } from "node:stream/consumers";
import tls from "node:tls";

import { PUBLIC_METHODS, until } from "../harness/index.js";

const originOf = ({ postern, origin }) => origin ?? postern.replicas.admin[0].consoleUrl;
const pathOf = (rpc) => PUBLIC_METHODS[rpc]?.path ?? rpc;
const bytesOf = (body) =>
  Buffer.from(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));

// An empty value leaves its header out.
function headersOf({ key }, headers) {
  const all = { authorization: `Bearer ${key}`, "content-type": "application/json", ...headers };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value));
}

function responseOf(status, headers, bytes) {
  const isJson = bytes.length > 0 && /^application\/json/.test(headers["content-type"]);
  return { status, headers, bytes, json: isJson ? JSON.parse(bytes) : undefined };
}

// Calls an RPC, by its name in a client or by its path, at the site's `origin` or else at admin's.
export async function post(site, rpc, body = {}, headers = {}, method = "POST") {
  const options = { method, headers: headersOf(site, headers), agent: false };
  const response = await new Promise((resolve, reject) => {
    http
      .request(originOf(site) + pathOf(rpc), options, resolve)
      .on("error", reject)
      .end(bytesOf(body));
  });
  return responseOf(response.statusCode, response.headers, await buffer(response));
}

export async function assertError(call, status, code, message = /./) {
  const response = await call;
  assert.deepEqual([response.status, response.json?.code], [status, code], `${response.bytes}`);
  assert.match(response.json.message, message);
}

// A request line and its headers, as they are sent. An array repeats its header.
export function head(method, path, headers = {}) {
  const lines = Object.entries({ host: "localhost", ...headers }).flatMap(([name, values]) =>
    [values].flat().map((value) => `${name}: ${value}\r\n`),
  );
  return `${method} ${path} HTTP/1.1\r\n${lines.join("")}\r\n`;
}

export const callHead = (site, rpc, headers) => head("POST", pathOf(rpc), headersOf(site, headers));

// The bytes that `post` would send, but on a connection that stays open.
export function call(site, rpc, body = {}, headers = {}) {
  const bytes = bytesOf(body);
  const start = callHead(site, rpc, { "content-length": bytes.length, ...headers });
  return Buffer.concat([Buffer.from(start), bytes]);
}

// One connection, on which the test chooses every byte.
export class Wire {
  closed = false;
  #pieces = [];

  // Connects to the site's `origin`, or else to admin's.
  static async open(site, tlsOptions) {
    const { hostname: host, port } = new URL(originOf(site));
    const socket = (tlsOptions ? tls : net).connect({ host, port, noDelay: true, ...tlsOptions });
    site.t.after(() => socket.destroy());
    const wire = new Wire(socket);
    await once(socket, tlsOptions ? "secureConnect" : "connect");
    return wire;
  }

  constructor(socket) {
    this.socket = socket;
    socket.on("data", (piece) => this.#pieces.push(piece));
    socket.on("error", () => {}).on("close", () => (this.closed = true));
  }

  // What has arrived and is in no response that `next` has given.
  get unread() {
    if (this.#pieces.length !== 1) this.#pieces = [Buffer.concat(this.#pieces)];
    return this.#pieces[0];
  }

  send(bytes) {
    return new Promise((resolve) => this.socket.write(bytes, resolve));
  }

  // Waits for the next response. One to HEAD is `bodiless`.
  next({ bodiless = false } = {}) {
    return until(() => {
      const response = this.#take(bodiless);
      if (!response && this.closed) throw new Error(`closed after ${this.unread.length} bytes`);
      return response;
    }, "a response");
  }

  async ask(bytes, options) {
    await this.send(bytes);
    return this.next(options);
  }

  // Waits until the server closes it, having sent nothing more.
  async ended() {
    await until(() => this.closed, "the server to close the connection");
    assert.equal(String(this.unread), "");
  }

  // Sends one more byte several times a second, until it is closed.
  drip() {
    const timer = setInterval(() => this.socket.write("a"), 400);
    this.socket.on("close", () => clearInterval(timer));
  }

  #take(bodiless) {
    const bytes = this.unread;
    const end = bytes.indexOf("\r\n\r\n");
    if (end < 0) return undefined;
    const [first, ...lines] = bytes.toString("latin1", 0, end).split("\r\n");
    const fields = lines.map((line) => line.split(/: (.*)/));
    const headers = Object.fromEntries(fields.map(([name, value]) => [name.toLowerCase(), value]));
    const size = end + 4 + (bodiless ? 0 : Number(headers["content-length"] ?? 0));
    if (bytes.length < size) return undefined;
    assert.match(first, /^HTTP\/1\.1 \d{3} /);
    this.#pieces = [bytes.subarray(size)];
    return responseOf(Number(first.split(" ")[1]), headers, bytes.subarray(end + 4, size));
  }
}
