// A script that was written for the released command line. It runs every command on the release's
// dump and checks what each did, so it throws where the other checks return a list.

import assert from "node:assert/strict";
import { join } from "node:path";

import { until } from "../../harness/index.js";
import { originOf } from "../support/dump.js";
import { parseLines } from "../support/releases.js";
import { releasedCommands } from "./flags.js";

/** This command starts the services of its own build, so it calls no other build. */
const NOT_A_CLIENT = ["dev"];

const pluck = (items, field) => items.map((item) => item[field]);

class Shell {
  /** The command lines that have been run. */
  history = [];

  constructor(scope, postern, bin, receiver) {
    Object.assign(this, { scope, postern, bin, receiver });
  }

  /** Runs a command line whose arguments hold no spaces. */
  async text(line, options) {
    this.history.push(line);
    return (await this.postern.cli(this.bin, line.split(" "), options)).stdout;
  }

  async json(line, options) {
    return JSON.parse(await this.text(`${line} --json`, options));
  }

  /** Waits until the receiver has had an event `count` times. */
  arrived(eventId, count = 1) {
    const copies = () => this.receiver.requests.filter(({ text }) => text.includes(eventId));
    return until(() => copies().length >= count, `${count} webhooks of ${eventId}`);
  }

  /** Waits until an event's one delivery is in a state, and returns it. */
  delivery(eventId, state) {
    const line = `deliveries list --event ${eventId} --state ${state}`;
    return until(async () => (await this.json(line)).deliveries[0], `${eventId} to be ${state}`);
  }

  async emit(tenant = "script") {
    return (await this.text(`emit order.placed {"n":1} --tenant ${tenant}`)).trim();
  }
}

async function manageEndpoints(sh) {
  const url = `${originOf(sh.receiver)}/script`;
  const early = await sh.emit();
  await until(async () => (await sh.json(`events get ${early}`)).state === "RELAYED");
  const { id, secret } = await sh.json(`endpoints create --url ${url} --types * --tenant script`);
  assert.equal((await sh.json(`endpoints backfill ${id} --since 1h`)).created, 1);
  await sh.arrived(early);

  await sh.text(`endpoints update ${id} --description changed --max-attempts 3`);
  const { description, policy } = await sh.json(`endpoints get ${id}`);
  assert.deepEqual([description, policy.max_attempts], ["changed", 3]);
  assert.deepEqual(pluck((await sh.json("endpoints list --tenant script")).endpoints, "id"), [id]);
  for (const [verb, status] of [
    ["pause", "PAUSED"],
    ["disable", "DISABLED"],
    ["resume", "ACTIVE"],
  ]) {
    assert.equal((await sh.json(`endpoints ${verb} ${id}`)).status, status);
  }
  const rotated = await sh.json(`endpoints rotate-secret ${id} --overlap 1h`);
  assert.notEqual(rotated.secret, secret);
  assert.equal((await sh.json(`endpoints test ${id}`)).state, "DELIVERED");
  assert.ok((await sh.json(`endpoints health ${id}`)).last_success_at);
  assert.equal((await sh.json(`endpoints reset-health ${id}`)).consecutive_failures, 0);
  assert.equal((await sh.json("endpoints reset-health-all --tenant gone --include-gone")).reset, 1);

  const input = await sh.text("endpoints export --tenant script");
  assert.equal(JSON.parse(input).secret, rotated.secret);
  await sh.text("endpoints import -", { input: input.replace("changed", "imported") });
  assert.equal((await sh.json(`endpoints get ${id}`)).description, "imported");
  return id;
}

async function sendAndSendAgain(sh, endpoint) {
  const event = await sh.emit();
  const { id } = await sh.delivery(event, "delivered");
  assert.deepEqual(pluck((await sh.json(`deliveries get ${id}`)).attempts, "status_code"), [200]);
  assert.equal((await sh.json("events list --tenant script")).events[0].id, event);
  assert.equal((await sh.json(`events explain ${event}`)).verdicts[0].reason, "DELIVERED");
  await sh.text(`deliveries retry ${id}`);
  await sh.arrived(event, 2);
  await sh.delivery(event, "delivered");
  await sh.text(`deliveries replay --endpoint ${endpoint} --state delivered --since 1h`);
  await sh.arrived(event, 3);

  const [{ event_id }] = (await sh.json("dead-letters list")).dead_letters;
  await sh.text(`dead-letters requeue ${event_id}`);
  assert.equal((await sh.json("relay run")).failed, 0);
  await sh.arrived(event_id);
}

async function listen(sh) {
  sh.history.push("listen");
  const listener = sh.postern.spawn(sh.bin, "postern", ["listen", "--tenant", "listener"]);
  const registered = async () => (await sh.json("endpoints list --tenant listener")).endpoints;
  await until(async () => (await registered()).length > 0, "the listener to register");
  await listener.logged(new RegExp(`verified dlv_\\w+\\n.*${await sh.emit("listener")}`));
  assert.equal((await listener.stop()).code, 0);
  assert.deepEqual(await registered(), []);
}

async function stopWork(sh, endpoint) {
  const held = async () => pluck((await sh.json("holds list")).holds, "tenant").includes("script");
  await sh.text("holds create --tenant script --reason test");
  assert.equal(await held(), true);
  const event = await sh.emit();
  await sh.delivery(event, "pending");
  assert.notEqual((await sh.json("backlog --deliveries --tenant script")).held, "0");
  await sh.text(`discard --event ${event} --confirm`);
  assert.equal((await sh.delivery(event, "exhausted")).exhausted_reason, "DISCARDED");
  await sh.text("holds release --tenant script");
  assert.equal(await held(), false);

  await sh.text(`endpoints delete ${endpoint}`);
  assert.deepEqual((await sh.json("endpoints list --tenant script")).endpoints, []);
  await sh.text("tenants purge script --confirm script");
  assert.deepEqual((await sh.json("events list --tenant script")).events, []);
}

async function manageTypes(sh) {
  await sh.text("types set order.shipped --description Shipped.");
  assert.match(await sh.text("types get order.shipped --json"), /"description":"Shipped\."/);
  await sh.text("types configure --refuse-unknown=true");
  await assert.rejects(sh.emit(), /type: /);
  await sh.text("types configure --refuse-unknown=false");
  await sh.text("types delete order.shipped");
  const names = pluck((await sh.json("types list")).types, "name");
  assert.ok(names.includes("invoice.paid") && !names.includes("order.shipped"));
}

async function manageKeys(sh) {
  const { secret } = await sh.json("keys bootstrap --environment other");
  const { id } = await sh.json(`keys create --name script --preset read --api-key ${secret}`);
  assert.ok(pluck((await sh.json(`keys list --api-key ${secret}`)).keys, "id").includes(id));
  assert.ok((await sh.json(`keys revoke ${id} --api-key ${secret}`)).revoked_at);
  assert.match(await sh.text("portal link --tenant plain"), /http:\/\/127\.0\.0\.1:\d+\/portal/);

  assert.match(await sh.text("master-key generate"), /^[\w+/]{43}=\n$/);
  const [, old] = (await sh.text("master-key status")).match(/^(\w+) .*still needed$/m);
  await sh.text(`master-key forget ${old}`);
  assert.doesNotMatch(await sh.text("master-key status"), /still needed/);
  await sh.text("master-key reseal");
  assert.ok(!(await sh.text("master-key status")).includes(old));
}

async function keepAuditLog(sh, publicKey) {
  const scope = "--scope tenant:stream";
  const entry = await sh.json(
    `audit append user.leave ${scope} --actor user:9 --actor-label Grace`,
  );
  await sh.arrived(entry.hash);
  const newest = async () => (await sh.json(`audit list ${scope} --actor user:9`)).entries[0];
  assert.equal((await newest()).actor_label, "Grace");
  await sh.text("audit erase user:9");
  assert.equal((await newest()).actor_label, "");

  assert.equal((await sh.json(`audit checkpoint ${scope}`)).results[0].outcome, "SIGNED");
  assert.ok(pluck((await sh.json("audit chains")).chains, "hash").includes(entry.hash));
  const folder = join(sh.scope.directory(), "audit");
  await sh.text(`audit export ${folder} ${scope}`);
  for (const source of [scope, `--export ${folder}`]) {
    const [verdict] = parseLines(
      await sh.text(`audit verify ${source} --public-key ${publicKey} --json`),
    );
    assert.equal(`${verdict.signed_through}`, entry.sequence);
  }
  assert.ok((await sh.json("audit keygen")).public_key);
}

async function lookAfter(sh) {
  await sh.text("migrate");
  // The dump has an audit chain that was broken on purpose, so the exit code reports a problem.
  const { services } = await sh.json("status", { check: false });
  assert.ok(pluck(services, "service").includes("sweeper"));
  assert.ok(pluck((await sh.json("usage --tenant plain")).usage, "type").includes("invoice.paid"));
  assert.ok(pluck((await sh.json("prune --dry-run")).tables, "name").includes("events"));
  await sh.text("chores run expiry");
  assert.ok(
    (await sh.json("chores list")).chores.find((it) => it.name === "expiry").last_success_at,
  );
}

/**
 * @param {import("../../harness/scope.js").Scope} scope
 * @param {import("../support/releases.js").Release} release
 * @param {import("../support/installation.js").Installation} postern The dump, with all services.
 * @param {string} bin The build whose command line is used.
 * @param {import("../../harness/receiver.js").Receiver} receiver Where the dump's endpoints point.
 */
export async function runEveryCommand(scope, release, postern, bin, receiver) {
  const sh = new Shell(scope, postern, bin, receiver);
  const endpoint = await manageEndpoints(sh);
  await sendAndSendAgain(sh, endpoint);
  await listen(sh);
  await stopWork(sh, endpoint);
  await manageTypes(sh);
  await keepAuditLog(sh, release.keys.audit_public_key);
  await manageKeys(sh);
  await lookAfter(sh);

  const wasRun = (command) => sh.history.some((line) => `${line} `.startsWith(`${command} `));
  const skipped = releasedCommands(release).filter((command) => !wasRun(command));
  assert.deepEqual(skipped, NOT_A_CLIENT, "this script must run every released command");
}
