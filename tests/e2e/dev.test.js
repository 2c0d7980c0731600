import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";

import pg from "pg";
import { Webhook } from "standardwebhooks";

import {
  binary,
  createDatabase,
  Process,
  ROLES,
  run,
  startReceiver,
  test,
  until,
} from "../harness/index.js";
import { handOver } from "../harness/process.js";
import { countEvents } from "../harness/storage/index.js";

const SERVICES = ROLES.map((role) => `postern-${role}`);

function launch(t, dir, { args = [], program = binary("postern"), ...options } = {}) {
  const dev = new Process(program, ["dev", "--data-dir", dir, "--random-ports", ...args], options);
  t.after(() => dev.stop());
  t.onFailure(() => dev.tail());
  return dev;
}

async function startDev(t, dir = t.directory(), options = {}) {
  const dev = launch(t, dir, options);
  await dev.logged(/Postern is ready/);
  const lines = fs.readFileSync(join(dir, "env"), "utf8").matchAll(/^export (\w+)='(.*)'$/gm);
  const cli = async (...args) => {
    const env = { POSTERN_DATA_DIR: dir };
    return JSON.parse((await run(binary("postern"), [...args, "--json"], { env })).stdout);
  };
  const env = Object.fromEntries([...lines].map(([, name, value]) => [name, value]));
  return Object.assign(dev, { dir, env, cli });
}

function subscribe(dev, { url }) {
  return dev.cli("endpoints", "create", "--url", url, "--types", "*", "--all-tenants");
}

async function assertDelivers(t, dev) {
  const receiver = await startReceiver(t);
  await subscribe(dev, receiver);
  const { event_id } = await dev.cli("emit", "ping", "{}");
  await until(() => receiver.requests.some(({ json }) => json.event_id === event_id));
}

/** Undefined once the process has ended. */
function inspect(pid) {
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, "utf8");
    const [state, parent] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const [program] = fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0");
    return state === "Z" ? undefined : { pid, parent: +parent, name: program.split("/").at(-1) };
  } catch {
    return undefined;
  }
}

function children({ pid }) {
  const pids = fs.readdirSync("/proc").map(Number).filter(Boolean);
  return pids.map(inspect).filter((process) => process?.parent === pid);
}

const child = (dev, name) => children(dev).find((process) => process.name === name);
const descendants = (parent) => children(parent).flatMap((each) => [each, ...descendants(each)]);

function environment(dev, name) {
  const entries = fs.readFileSync(`/proc/${child(dev, name).pid}/environ`, "utf8").split("\0");
  return Object.fromEntries(entries.filter(Boolean).map((entry) => entry.split(/=(.*)/s)));
}

async function query(url, sql) {
  const client = new pg.Client(url);
  try {
    await client.connect();
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}

test("dev writes the variables that a client needs, for a durable database", async (t) => {
  const dev = await startDev(t);

  assert.deepEqual(Object.keys(dev.env), [
    "POSTERN_ADMIN_ADDRESS",
    "POSTERN_API_KEY",
    "POSTERN_CONSOLE_URL",
    "POSTERN_DATABASE_URL",
    "POSTERN_DISPATCHER_ADDRESS",
    "POSTERN_RELAY_ADDRESS",
  ]);
  assert.equal((await fetch(`${dev.env.POSTERN_CONSOLE_URL}/healthz`)).status, 200);
  for (const setting of ["fsync", "synchronous_commit"]) {
    const [row] = await query(dev.env.POSTERN_DATABASE_URL, `SHOW ${setting}`);
    assert.equal(row[setting], "on");
  }
  await assertDelivers(t, dev);
});

test("each service gets its own settings and no others", async (t) => {
  const env = {
    POSTERN_RETRY_FIRST_DELAY: "3s",
    POSTERN_LOG_LEVEL: "error",
    POSTERN_DATABASE_URL: "left over from an earlier run",
    PGSSLMODE: "require",
  };
  const dev = await startDev(t, t.directory(), { env });

  assert.deepEqual(Object.keys(environment(dev, "postern-sender")).sort(), [
    "POSTERN_ALLOW_LOOPBACK",
    "POSTERN_DISPATCHER_ADDRESS",
    "POSTERN_LISTEN",
    "POSTERN_LOG_LEVEL",
    "POSTERN_SENDER_TOKEN",
    "POSTERN_SHUTDOWN_GRACE",
  ]);
  assert.equal(environment(dev, "postern-dispatcher").POSTERN_RETRY_FIRST_DELAY, "3s");
  assert.equal(environment(dev, "postern-relay").POSTERN_MASTER_KEY, undefined);
  for (const name of SERVICES) assert.match(environment(dev, name).POSTERN_LISTEN, /^127.0.0.1:/);
});

test("variables meant for a deployment leave the services plain and on loopback", async (t) => {
  const env = { POSTERN_METRICS_LISTEN: "localhost:0", POSTERN_TLS_CERT: "missing.pem" };
  const dev = await startDev(t, t.directory(), { env });
  for (const name of SERVICES) {
    assert.equal(environment(dev, name).POSTERN_METRICS_LISTEN, "127.0.0.1:0");
  }
  await assertDelivers(t, dev);
});

test("other users can read no file, and the database wants its password", async (t) => {
  const dev = await startDev(t, join(t.directory(), "it's new", "déjà"));

  const names = ["", ...fs.readdirSync(dev.dir)];
  assert.ok(names.includes("postgres") && names.includes("secrets"));
  for (const name of names) assert.equal(fs.statSync(join(dev.dir, name)).mode & 0o77, 0, name);
  const guess = Object.assign(new URL(dev.env.POSTERN_DATABASE_URL), { password: "wrong" });
  await assert.rejects(query(guess.href, "SELECT"), /password authentication failed/);
});

test("a child that dies comes back on the same port", async (t) => {
  const dev = await startDev(t);

  for (const name of [...SERVICES, "postgres"]) {
    const { pid } = child(dev, name);
    process.kill(pid, "SIGKILL");
    await dev.logged(new RegExp(`${name} was killed by signal 9; restarting it`));
    await until(() => child(dev, name));
  }

  const works = (...args) => dev.cli(...args).catch(() => false);
  await until(async () => (await works("keys", "list")) && (await works("emit", "ping", "{}")));
  await assertDelivers(t, dev);
});

for (const signal of ["SIGINT", "SIGKILL"]) {
  test(`${signal} leaves nothing running, and the next run has the same data and keys`, async (t) => {
    const receiver = await startReceiver(t);
    const first = await startDev(t);
    const { id, secret } = await subscribe(first, receiver);
    await first.cli("endpoints", "pause", id);
    const { event_id } = await first.cli("emit", "ping", "{}");
    const started = descendants(first);
    assert.ok(started.length > SERVICES.length + 1);

    const { code } = await first.stop(signal);
    if (signal === "SIGINT") {
      assert.equal(code, 0);
      assert.deepEqual(
        started.filter(({ pid }) => inspect(pid)),
        [],
      );
      await assert.rejects(first.cli("keys", "list"), /no `postern dev` is running/);
    }
    const second = await startDev(t, first.dir);
    await until(() => started.every(({ pid }) => !inspect(pid)));

    assert.equal(second.env.POSTERN_API_KEY, first.env.POSTERN_API_KEY);
    await second.cli("endpoints", "resume", id);
    const [{ text, headers }] = await receiver.received(1);
    assert.equal(new Webhook(secret).verify(text, headers).event_id, event_id);
  });
}

test("a run that is killed while it makes the database does not spoil the next", async (t) => {
  const dir = t.directory();
  const first = launch(t, dir);
  await until(() => fs.readdirSync(dir).includes("postgres.log"));
  await first.kill();

  await assertDelivers(t, await startDev(t, dir));
});

test("a second dev on the same directory is refused, and the first goes on", async (t) => {
  const dev = await startDev(t);

  const { code, stderr } = await launch(t, dev.dir).exited;

  assert.equal(code, 1);
  assert.ok(stderr.includes(`already running in ${dev.dir} as process ${dev.pid}`), stderr);
  await assertDelivers(t, dev);
});

test("a directory with someone else's files of the same names is left alone", async (t) => {
  const dir = t.directory();
  fs.writeFileSync(join(dir, "env"), "mine");

  const { code, stderr } = await launch(t, dir).exited;

  assert.equal(code, 1);
  assert.match(stderr, /env was not made by `postern dev`/);
  assert.equal(fs.readFileSync(join(dir, "env"), "utf8"), "mine");
});

test("a bad setting stops dev and its database, and is named", async (t) => {
  const dir = t.directory();

  const { code, stderr } = await launch(t, dir, { env: { POSTERN_RELAY_BATCH: "many" } }).exited;

  assert.equal(code, 1);
  assert.match(stderr, /POSTERN_RELAY_BATCH.*postern-relay exited with status 1 before/s);
  assert.match(fs.readFileSync(join(dir, "postgres.log"), "utf8"), /database system is shut down/);
});

test("dev uses the database it is given, and replaces a key that no longer works", async (t) => {
  const db = await createDatabase(t);
  const options = { args: ["--database-url", db.url], env: { POSTERN_SCHEMA: "hooks" } };
  const first = await startDev(t, t.directory(), options);
  assert.equal(child(first, "postgres"), undefined);
  await assertDelivers(t, first);
  assert.equal(await countEvents({ db, schema: "hooks" }), 1);
  assert.deepEqual(await first.cli("migrate"), { schema: "hooks", applied: [] });

  const { keys } = await first.cli("keys", "list");
  await first.cli("keys", "revoke", keys[0].id);
  await first.stop();

  await assertDelivers(t, await startDev(t, first.dir, options));
});

test("dev works for a user who is not root", async (t) => {
  // Copies, because that user may be unable to enter the checkout.
  const home = t.directory();
  for (const name of ["postern", ...SERVICES]) fs.copyFileSync(binary(name), join(home, name));
  handOver(home);

  const options = { program: join(home, "postern"), unprivileged: true };
  await assertDelivers(t, await startDev(t, join(home, "data"), options));
});
