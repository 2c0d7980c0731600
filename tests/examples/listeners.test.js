import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { constants } from "node:os";

import { test, until } from "../harness/index.js";
import { countEvents, storedPayloads } from "../harness/storage/index.js";
import { go, python, startHost } from "./support.js";

const STORY = ["access.requested", "signin.code"];

const linesOf = (...programs) =>
  programs.flatMap(({ stdout }) => stdout.match(/^.+(?=\n)/gm) ?? []);

/** Whether a program has got as far as listening, and so would stop cleanly. */
function catchesSigterm({ pid }) {
  const [, mask] = readFileSync(`/proc/${pid}/status`, "utf8").match(/^SigCgt:\s*(\w+)/m);
  return (BigInt(`0x${mask}`) >> BigInt(constants.signals.SIGTERM - 1)) & 1n;
}

test("the listener packs each order, fails what it cannot read, and stops cleanly", async (t) => {
  const { postern, run, start, pull } = await startHost(t);
  const endpoint = await pull(["order.placed"], { max_attempts: 2 });
  const listener = start([...go("listener"), endpoint.id]);

  await postern.emit("order.placed", '{"order": "one"}');
  await run([...go("emit-sql"), "acme", "a lamp"]);
  await postern.drained();

  const deliveries = await postern.deliveries(endpoint);
  assert.deepEqual(deliveries.map(({ state }) => state).sort(), ["DELIVERED", "EXHAUSTED"]);
  const { id } = deliveries.find(({ state }) => state === "EXHAUSTED");
  const { attempts } = await postern.api.getDelivery({ id });
  assert.equal(attempts.length, 2);
  for (const { error } of attempts) assert.match(error, /cannot unmarshal string/);
  assert.equal((await listener.stop()).code, 0);
  assert.deepEqual(linesOf(listener), ["order 1: pack a lamp for acme"]);
});

for (const [name, command] of [
  ["listener", go("listener")],
  ["notifier", python("notifier")],
]) {
  test(`the ${name} waits out the dispatcher's absence, but not a bad key`, async (t) => {
    const { postern, run, start, pull } = await startHost(t);
    const { id } = await pull(["*"]);
    const env = { POSTERN_API_KEY: "mistyped" };
    await assert.rejects(run([...command, id], { env }), /unauthenticated/i);

    const [dispatcher] = postern.replicas.dispatcher;
    await dispatcher.kill();
    const listener = start([...command, id]);
    await listener.logged(/will try again/);
    await dispatcher.start();
    await postern.emit("access.requested", '{"email": "user@example.com"}', { tenant: "acme" });
    await listener.logged(/ (for|of) acme/);
    await postern.drained();
  });
}

test("two notifiers send each mail once, and the codes are blanked afterwards", async (t) => {
  const { postern, run, start, pull } = await startHost(t);
  const { db, api } = postern;
  const endpoint = await pull(STORY);
  const emails = ["a", "b", "c"].map((name) => `${name}@example.com`);
  for (const email of emails) await run([...python("request_access"), "acme", email]);
  const ids = (await api.listEvents({ type: "signin.code" })).events.map(({ id }) => id);
  const storedCodes = async () =>
    (await storedPayloads(postern, ids)).map((payload) => JSON.parse(payload).code).sort();
  const waiting = await storedCodes();

  const notifiers = [1, 2].map(() => start([...python("notifier"), endpoint.id]));
  await until(() => notifiers.every(catchesSigterm));
  await postern.drained();
  // A duplicate, such as follows a crash before the acknowledgement.
  const deliveries = await postern.deliveries(endpoint);
  await api.retryDelivery({ id: deliveries.find(({ type }) => type === "access.requested").id });
  await postern.drained();
  for (const notifier of notifiers) assert.equal((await notifier.stop("SIGINT")).code, 0);

  const mails = linesOf(...notifiers);
  assert.equal(mails.length, 2 * emails.length, mails.join("\n"));
  const sent = [];
  for (const email of emails) {
    assert.ok(mails.includes(`To the owners of acme: ${email} asks for access.`));
    const [, code] = mails.find((mail) => mail.startsWith(`To ${email}:`)).match(/is (\w+)\.$/);
    const hash = await db.value("SELECT code_hash FROM access_requests WHERE email = $1", [email]);
    assert.deepEqual(hash, createHash("sha256").update(code).digest());
    sent.push(code);
  }
  assert.deepEqual(sent.sort(), waiting);
  await until(async () => (await storedCodes()).every((code) => code === "[redacted]"));

  const { stdout: dump } = await run(["pg_dump", db.url]);
  assert.ok(dump.includes(emails[0]));
  for (const code of sent) assert.ok(!dump.includes(code));
});

test("a request whose code cannot be emitted leaves no row and no event", async (t) => {
  const { postern, run } = await startHost(t);
  await postern.cli(["types", "set", "access.requested"]);
  await postern.cli(["types", "configure", "--refuse-unknown=true"]);

  await assert.rejects(run([...python("request_access"), "acme", "a@example.com"]), /type: /);
  assert.equal(await postern.db.count("access_requests"), 0);
  assert.equal(await countEvents(postern), 0);
});
