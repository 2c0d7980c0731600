// Code that misbehaves costs its own delivery, and nothing else.

import assert from "node:assert/strict";
import { copyFileSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";

import {
  binary,
  deploy,
  Process,
  QUICK,
  scrape,
  suite,
  test as lone,
  until,
} from "../harness/index.js";
import { variables } from "../harness/service.js";
import { alone, pluck, range, Site } from "./support.js";
import { code, failureOf, preview, sending, WAITING } from "./transformations-support.js";

const TOO_SLOW = /^transformation: (line \d+: )?it ran for more than 250 ms/;

// Undefined if the process or the thread has ended meanwhile.
function fromProc(path, read = (file) => readFileSync(file, "utf8")) {
  try {
    return read(`/proc/${path}`);
  } catch (error) {
    if (!["ENOENT", "ESRCH"].includes(error.code)) throw error;
  }
}

// The living sandboxes that a service has started.
const sandboxesOf = ({ pid }) =>
  readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .filter((name) =>
      new RegExp(`\\(postern-sandbox\\) [^Z] ${pid} `).test(fromProc(`${name}/stat`)),
    )
    .map(Number);

const dispatcherOf = ({ postern }) => postern.replicas.dispatcher[0];

async function transformOnce(site, tenant = "a") {
  const hook = await site.hook(200, { tenant, transformation: sending("1") });
  await site.emit({ tenant });
  await hook.settled(1);
  return hook;
}

function failureTests(test) {
  test("code that throws or returns nonsense fails its delivery, and nothing is sent", async (site) => {
    const returning = (value) => `function handler(webhook) { return ${value}; }`;
    for (const [transformation, cause] of [
      [code("\nwebhook.payload.a.b;"), /^transformation: line 3: TypeError: /],
      [code('throw new Error("no such order");'), /line 2: Error: no such order/],
      [code('throw "a\\0\\n" + "x".repeat(1e5);'), /^transformation: [^\0]{1,2000}$/],
      [code("(function deeper() { deeper(); })();"), /stack overflow/],
      [returning("undefined"), /return/],
      [returning("42"), /return/],
      [returning("Promise.resolve(webhook)"), /async|promise|payload/i],
      [sending("undefined"), /payload/],
      [code("webhook.payload.self = webhook.payload;"), /circular/],
      [sending('"x".repeat(1 << 20)'), /over the limit/],
    ]) {
      const { hook, delivery, error } = await failureOf(site, transformation);
      assert.match(error, /^transformation: /);
      assert.match(error, cause, transformation);
      assert.deepEqual([delivery.state, hook.requests], ["FAILED", []]);
    }
  });

  test("code that loops or eats memory is stopped, wherever it does so", async (site) => {
    for (const [statements, cause] of [
      ["for (;;) try { for (;;); } catch {}", TOO_SLOW],
      ['/^(a+)+$/.test("a".repeat(64) + "b");', TOO_SLOW],
      ['"a".repeat(4e6).indexOf("a".repeat(2e6) + "b");', TOO_SLOW],
      ["webhook.payload = { toJSON() { for (;;); } };", TOO_SLOW],
      ["new Uint8Array(100 << 20);", /out of memory/],
    ]) {
      const { hook, error } = await failureOf(site, code(statements));
      assert.match(error, cause, statements);
      assert.deepEqual(hook.requests, []);
    }
    await transformOnce(site);
  });

  test("a failure counts against health, and a retry runs the mended code", async (site) => {
    const { hook, delivery } = await failureOf(site, code("null.a;"));
    const health = await hook.health();
    assert.equal(health.consecutive_failures, 1);
    assert.match(health.last_error, /^transformation: line 2/);

    await hook.update({ transformation: sending('"mended"') });
    await site.api.retryDelivery({ id: delivery.id });
    assert.equal((await hook.received(1))[0].json, "mended");
  });

  test("a retry runs the mended code, even if the endpoint had none in between", async (site) => {
    const { hook, delivery } = await failureOf(site, code("null.a;"));
    await hook.update({ transformation: "" });
    await hook.update({ transformation: sending('"mended"') });
    await site.api.retryDelivery({ id: delivery.id });
    assert.equal((await hook.received(1))[0].json, "mended");
  });

  test("an event that the code cannot bear fails alone among its batch", async (site) => {
    const transformation = code(
      "while (webhook.payload.n === 3); if (webhook.payload.n === 6) null.a;",
    );
    const hook = await site.hook(200, { transformation, policy: WAITING });
    await hook.pause();
    await site.emitMany(10);
    await hook.written(10);
    await hook.resume();
    await hook.attempted(10);
    const arrived = hook.requests.map(({ json }) => json.n);
    assert.deepEqual(arrived.sort(), [0, 1, 2, 4, 5, 7, 8, 9]);
  });
}

function isolationTests(test) {
  test("no state passes between tenants or environments, even with the same code", async (site) => {
    const transformation = code(`
      const seen = [globalThis.left, {}.planted, JSON.marked];
      globalThis.left = Object.prototype.planted = JSON.marked = webhook.payload.from;
      webhook.payload = seen.map((each) => each ?? null);`);
    const elsewhere = await Site.create(site.t, site.postern);
    const shared = await site.hook(200, { transformation });
    const own = await elsewhere.hook(200, { transformation, tenant: "a" });
    await shared.pause();
    await site.emitMany(3, (n) => ({ tenant: "abc"[n], payload: `{"from":${n}}` }));
    await shared.written(3);
    await shared.resume();
    await shared.received(3);
    await elsewhere.emit({ tenant: "a" });

    const requests = [...shared.requests, ...(await own.received(1))];
    assert.deepEqual(pluck(requests, "json"), Array(4).fill([null, null, null]));
    await preview(site, transformation, '{"from":1}');
    assert.equal((await preview(elsewhere, transformation)).payload, "[null,null,null]");
  });

  test("the code is offered no way out", async (site) => {
    const names = ["std", "os", "require", "process", "fetch", "setTimeout", "print", "scriptArgs"];
    const transformation = sending(`${JSON.stringify(names)}.filter((name) => name in globalThis)`);
    assert.equal((await preview(site, transformation)).payload, "[]");
  });

  test("a tenant with minutes of slow code to run holds up no other", async (site) => {
    const slow = await site.hook(200, {
      tenant: "slow",
      transformation: code("for (;;);"),
      policy: WAITING,
    });
    await site.emitMany(500, { tenant: "slow" });
    await slow.attempted(1);
    await site.roundTrip();
    await transformOnce(site, "quick");
    assert.ok((await slow.deliveries()).some(({ attempt_count }) => attempt_count === 0));
    await site.api.deleteEndpoint({ id: slow.id });
  });
}

function sandboxTests(test) {
  test("a sandbox has no environment, no file and no socket but its own", async (site) => {
    await transformOnce(site);
    for (const service of [dispatcherOf(site), site.postern.replicas.admin[0]]) {
      const sandboxes = sandboxesOf(service);
      assert.ok(sandboxes.length >= 1 && sandboxes.length <= 3, service.role);
      for (const pid of sandboxes) {
        assert.equal(fromProc(`${pid}/environ`), "");
        assert.match(fromProc(`${pid}/status`), /^NoNewPrivs:\s+1\nSeccomp:\s+2$/m);
        const open = fromProc(`${pid}/fd`, readdirSync)
          .map((fd) => fromProc(`${pid}/fd/${fd}`, readlinkSync))
          .filter((target) => target !== "/dev/null");
        assert.match([...new Set(open)].join(), /^socket:\[\d+\]$/);
        assert.match(fromProc(`${pid}/limits`), /^Max address space +\d+ /m);
      }
    }
  });

  test("a sandbox that is killed is replaced, and every delivery is transformed", async (site) => {
    const dispatcher = dispatcherOf(site);
    const hook = await transformOnce(site);
    const before = await scrape(dispatcher);
    for (const round of range(2, 1)) {
      for (const pid of sandboxesOf(dispatcher)) process.kill(pid, "SIGKILL");
      await site.emitMany(20, { tenant: "a" });
      await hook.settled(1 + round * 20);
    }
    assert.deepEqual(pluck(hook.requests, "text"), Array(41).fill("1"));
    const after = await scrape(dispatcher);
    const rise = (name) => after[name] - before[name];
    assert.ok(rise("postern_sandbox_starts_total") >= 2);
    assert.ok(rise('postern_transformations_total{outcome="transformed"}') >= 40);
  });

  test("a dispatcher's death takes its sandboxes, and not a delivery's bytes", async (site) => {
    const dispatcher = dispatcherOf(site);
    const hook = await site.hook(500, {
      transformation: sending("Math.random()"),
      policy: WAITING,
    });
    await site.emit();
    const [{ id }] = await hook.attempted(1);
    const sandboxes = sandboxesOf(dispatcher);
    await dispatcher.restart();
    const lives = (pid) => /\(postern-sandbox\) [^Z]/.test(fromProc(`${pid}/stat`));
    await until(() => !sandboxes.some(lives), "the sandboxes to end");

    await site.api.retryDelivery({ id });
    const [first, second] = await hook.received(2);
    assert.equal(second.text, first.text);
  });
}

// The tests take turns, since some look at the sandboxes or end them.
suite(
  "transformations that misbehave",
  (scope) => deploy(scope, { settings: { ...QUICK, metrics_listen: "127.0.0.1:0" } }),
  (test) => {
    const withSite = (title, body) =>
      test(title, async (t, postern) => body(await Site.create(t, postern)));
    for (const declare of [sandboxTests, failureTests, isolationTests]) declare(withSite);
  },
  { concurrency: 1 },
);

lone("a missing sandbox costs no attempt, and is no violation of a schema", async (t) => {
  const site = await alone(t, { replicas: { sweeper: 0 } });
  await site.api.setType({ type: { name: "warned", schema: "false", schema_mode: "WARN" } });
  const plain = await site.hook(200, { types: ["warned"] });
  const coded = await site.hook(200, {
    types: ["coded"],
    transformation: sending("1"),
    policy: WAITING,
  });

  // A dispatcher looks for the sandbox beside its own file, so a lone copy takes its place.
  const directory = t.directory();
  const program = join(directory, "postern-dispatcher");
  copyFileSync(binary("postern-dispatcher"), program);
  await dispatcherOf(site).kill();
  const copy = new Process(program, [], { env: variables(dispatcherOf(site).settings) });
  t.after(() => copy.kill());

  await site.emit({ type: "coded" });
  const id = await site.emit({ type: "warned" });
  await plain.received(1);
  assert.equal((await site.api.getEvent({ id })).schema_violation, "");

  const [delivery] = await coded.written(1);
  await copy.logged(new RegExp(`${delivery.id}: .*cannot start postern-sandbox`));
  symlinkSync(binary("postern-sandbox"), join(directory, "postern-sandbox"));
  const [{ state, attempt_count }] = await coded.attempted(1);
  assert.deepEqual([state, attempt_count, pluck(coded.requests, "text")], ["DELIVERED", 1, ["1"]]);
});
