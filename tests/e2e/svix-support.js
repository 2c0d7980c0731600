// Words for the tests of the Svix API.

import assert from "node:assert/strict";
import { webcrypto } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";

import { Svix } from "svix";

import { startReceiver } from "../harness/index.js";
import { Hook, pluck, sharing } from "./support.js";

// Both lines of the SDK need this global, which Node 18 lacks.
globalThis.crypto ??= webcrypto;

const PROTOS = new URL("../../proto/postern/svix/", import.meta.url);

// Every route, as in "GET /app/{app_id}".
export const ROUTES = readdirSync(PROTOS).flatMap(
  (file) => readFileSync(new URL(file, PROTOS), "utf8").match(/(?<=\bat: ")[^"]+/g) ?? [],
);

// The uid of the application that each test starts with, and so its tenant.
export const app = "acme";

export const originOf = ({ postern, origin }) => origin ?? postern.replicas.admin[0].consoleUrl;

// Svix's own client, at the site's `origin` or else at admin's.
export const svixOf = (site, key = site.key) => new Svix(key, { serverUrl: originOf(site) });

// Calls a path under /api/v1. A string is sent as it is, and an empty key is not sent.
export async function request(site, method, path, { body, key = site.key, headers } = {}) {
  const response = await fetch(`${originOf(site)}/api/v1${path}`, {
    method,
    headers: {
      ...(key && { authorization: `Bearer ${key}` }),
      ...(body !== undefined && { "content-type": "application/json" }),
      ...headers,
    },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  const text = await response.text();
  const json = text ? JSON.parse(text) : undefined;
  return { status: response.status, json, text, headers: Object.fromEntries(response.headers) };
}

// Waits for a `request`, or for a call of the SDK that fails, and returns its body.
export async function answers(call, status, code) {
  const answer = await call.catch((error) => {
    if (!error.body) throw error;
    const { body } = error;
    return { status: error.code, json: typeof body === "string" ? JSON.parse(body) : body };
  });
  const got = [answer?.status, code && answer?.json?.code];
  assert.deepEqual(got, [status, code], `not ${status}: ${JSON.stringify(answer?.json ?? answer)}`);
  return answer.json;
}

export const missing = (call) => answers(call, 404, "not_found");
export const conflicts = (call) => answers(call, 409, "conflict");
export const forbidden = (call) => answers(call, 403, "insufficient access");

// The call must be a 422 that names this field of its body, or of another `place`.
export async function refusedFor(call, field, place = "body") {
  const [{ loc, msg, type }] = (await answers(call, 422)).detail;
  assert.deepEqual(loc.slice(0, 2), [place, field], `${field}: ${loc}: ${msg}`);
  assert.match(type, /^value_error|^application_uid/);
  return msg;
}

// Tries each of the values of each field in turn.
export async function refusesEach(send, bad, place) {
  const faults = [];
  for (const [field, values] of Object.entries(bad)) {
    for (const value of values) {
      await refusedFor(send({ [field]: value }), field, place).catch(({ message }) =>
        faults.push(`${field} = ${JSON.stringify(value)}: ${message}`),
      );
    }
  }
  assert.deepEqual(faults, []);
}

export function assertHas(actual, expected) {
  const part = Object.keys(expected).map((field) => [field, actual[field]]);
  assert.deepEqual(Object.fromEntries(part), expected);
}

export const idsOf = ({ data }) => pluck(data, "id");

// A list that has just these five items must give them two at a time, forwards and backwards.
// Its iterators must be their `field`, unless they are `opaque`.
export async function assertPages(list, items, { field = "id", opaque = false } = {}) {
  assert.equal(items.length, 5);
  const page = async (options, from, to, done) => {
    const answer = await list({ limit: 2, ...options });
    assert.deepEqual([pluck(answer.data, field), answer.done], [items.slice(from, to), done]);
    return answer;
  };
  const first = await page({}, 0, 2, false);
  if (!opaque) assertHas(first, { iterator: items[1], prevIterator: `-${items[0]}` });
  const second = await page({ iterator: first.iterator }, 2, 4, false);
  const last = await page({ iterator: second.iterator }, 4, 5, true);
  assert.equal((await page({ iterator: last.iterator }, 5, 5, true)).iterator, null);
  const back = await page({ iterator: last.prevIterator }, 2, 4, false);
  await page({ iterator: back.prevIterator }, 0, 2, true);
  await page({ limit: 5 }, 0, 5, true);
}

// An endpoint that the Svix API makes, with its receiver. A `policy` replaces Svix's schedule.
export async function svixHook(site, answer, { policy, ...fields } = {}, owner = app) {
  const receiver = await startReceiver(site.t, answer);
  const endpoint = await svixOf(site).endpoint.create(owner, { url: receiver.url, ...fields });
  const hook = new Hook(site, endpoint, receiver);
  if (policy) await hook.update({ policy });
  return hook;
}

export const send = (site, fields, options) =>
  svixOf(site).message.create(app, { eventType: "invoice.paid", payload: {}, ...fields }, options);

// Makes `count` things, each after the last, and returns them.
export async function inOrder(count, make) {
  const made = [];
  while (made.length < count) made.push(await make(made.length));
  return made;
}

// Tests that share one deployment. Each is given a Site that has `app`, and a client of it.
export function sharingSvix(name, options, declare) {
  sharing(name, options, (test) =>
    declare((title, body) =>
      test(title, async (site) => {
        const svix = svixOf(site);
        await svix.application.create({ name: "Acme Ltd", uid: app });
        await body(site, svix);
      }),
    ),
  );
}
