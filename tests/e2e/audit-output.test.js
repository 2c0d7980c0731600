// Choosing what an audit stream sends.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { startReceiver, test, until } from "../harness/index.js";
import { ageHeartbeats, beatAsFirstRelease } from "../harness/storage/index.js";
import {
  append,
  audit,
  checkpoint,
  ENTRY,
  PERSONAL,
  SCOPE,
  stored,
  stream,
  through,
  verdict,
  entriesIn,
  exported,
  readExport,
} from "./audit-support.js";
import { alone, Hook, invalid, pluck, refused, sharing, tablesHolding } from "./support.js";

const KEY = "a key of the operator's own";
const hmac = (text, key = KEY) => createHmac("sha256", key).update(text).digest("hex");

const filtering = (site, audit_output) => stream(site, 200, { audit_output });
const appendActions = (site, ...actions) =>
  append(site, actions.length, (n) => ({ action: actions[n] }));

const summary = (sent) =>
  sent.map(({ action, sequence, context }) =>
    action === "postern.stream.filtered"
      ? `${context.first} to ${context.last}`
      : `${sequence} ${action}`,
  );

// The sequences of the items that do not link to the one before them.
const breaksIn = (sent) =>
  pluck(
    sent.filter((it, i) => it.previous_hash !== (sent[i - 1]?.hash ?? "0".repeat(64))),
    "sequence",
  );

sharing("what a stream sends", {}, (test) => {
  test("is what is allowed and not denied, with notices that keep the chain whole", async (site) => {
    const actions = [
      "user.view",
      "user.login",
      "file.read",
      "file.read",
      "user.view",
      "user.invite",
      "a",
    ];
    const appended = await appendActions(site, ...actions);
    const hook = await filtering(site, {
      allow_actions: ["user.*"],
      deny_actions: [" user.view "],
    });
    const sent = await through(hook, appended.at(-1));
    assert.deepEqual(summary(sent), [
      "1 to 1",
      "2 user.login",
      "3 to 5",
      "6 user.invite",
      "7 to 7",
    ]);
    assert.deepEqual(breaksIn(sent), []);
    assert.doesNotMatch(JSON.stringify(sent[2]), /file|user|Ada/);
  });

  test("still shows an entry that was lost among filtered ones", async (site) => {
    const appended = await append(site, 5);
    await stored(site).deleteEntry(3);
    const sent = await through(await filtering(site, { deny_actions: ["*"] }), appended[4]);
    assert.deepEqual(summary(sent), ["1 to 2", "4 to 5"]);
    assert.deepEqual(breaksIn(sent), [5]);
  });

  test("takes Postern's own actions for part of *", async (site) => {
    const hook = await stream(site, 200, { tenant: "acme", audit_output: { deny_actions: ["*"] } });
    assert.deepEqual(summary(entriesIn((await hook.received(1))[0])), ["1 to 1"]);
  });

  test("has fields dropped, masked and hashed, in the context too", async (site) => {
    const context = String.raw`{"card":{"number":"4111","cvc":1,"n\u0075mber":"4222"},
      "mail":"zo\u00eb@example.com","big":9007199254740993,"list":[1,2,3],"kept":1.10}`;
    const [entry] = await append(site, 1, { context });
    const hook = await filtering(site, {
      drop_fields: ["ip", "context/card/number", "context/list/0", "context/absent"],
      mask_fields: ["target_label", "idempotency_key", "context/card/cvc", "context/list/1"],
      hash_fields: ["actor", "context/mail", "context/big"],
      hash_key: KEY,
    });
    const [sent] = await through(hook, entry);
    assert.deepEqual(sent.context, {
      card: { cvc: "[redacted]" },
      mail: hmac("zoë@example.com"),
      big: hmac("9007199254740993"),
      list: ["[redacted]", 3],
      kept: 1.1,
    });
    const { ip, idempotency_key, target_label, actor, actor_label, target } = sent;
    assert.deepEqual(
      [ip, idempotency_key, target_label, actor, actor_label, target],
      [undefined, undefined, "[redacted]", hmac(ENTRY.actor), PERSONAL.actor_label, ENTRY.target],
    );
    assert.ok(hook.requests.some(({ text }) => text.includes('"kept":1.10')));
    assert.deepEqual(await tablesHolding(site.postern, KEY), []);
    assert.equal((await site.api.getEndpoint(hook)).audit_output.hash_key, "");
  });

  test("can lose the whole context", async (site) => {
    const [entry] = await append(site, 1);
    for (const [list, expected] of [
      ["drop_fields", undefined],
      ["mask_fields", "[redacted]"],
    ]) {
      const [sent] = await through(await filtering(site, { [list]: ["context"] }), entry);
      assert.equal(sent.context, expected);
    }
  });

  test("is hashed under a key of its own, which outlasts changes and moves with an export", async (site) => {
    const hashing = { hash_fields: ["actor"] };
    const [one, other] = [await filtering(site, hashing), await filtering(site, hashing)];
    const actorAt = async (hook) => (await through(hook, (await append(site, 1))[0])).at(-1).actor;
    const first = await actorAt(one);
    assert.notEqual(await actorAt(other), first);

    await site.api.rotateEndpointSecret(one);
    await one.update({ audit_output: { ...hashing, drop_fields: ["ip"] } });
    assert.equal(await actorAt(one), first);

    const { endpoints } = await site.api.exportEndpoints();
    assert.equal(hmac(ENTRY.actor, endpoints[0].audit_output.hash_key), first);
    // A file from before the filter was set does not lift it.
    delete endpoints[1].audit_output;
    const { results } = await site.api.importEndpoints({ endpoints });
    assert.deepEqual(pluck(results, "outcome"), ["UNCHANGED", "UNCHANGED"]);
  });

  test("is set on the command line, and a change applies to what waits", async (site) => {
    const receiver = await startReceiver(site.t);
    const flags = "--kind audit-stream --all-tenants --audit-deny a,b --audit-mask ip --json";
    const { stdout } = await site.run([
      "endpoints",
      "create",
      "--url",
      receiver.url,
      ...flags.split(" "),
    ]);
    const hook = new Hook(site, JSON.parse(stdout), receiver);
    await hook.pause();
    const appended = await appendActions(site, "a", "c");
    await site.run([
      "endpoints",
      "update",
      hook.id,
      "--audit-drop",
      "actor",
      "--reset",
      "audit-deny",
    ]);
    await hook.resume();
    const sent = await through(hook, appended[1]);
    assert.deepEqual(
      sent.map(({ action, actor, ip }) => [action, actor, ip]),
      [
        ["a", undefined, "[redacted]"],
        ["c", undefined, "[redacted]"],
      ],
    );
  });

  test("is refused by name if it makes no sense", async (site) => {
    const cases = [
      [{ allow_actions: ["a*b"] }, /allow_actions: /],
      [{ deny_actions: Array(101).fill("a") }, /deny_actions: has more than 100/],
      [{ drop_fields: ["hash"] }, /drop_fields: "hash" is not actor, /],
      [{ mask_fields: ["context.email"] }, /such as context\/card\/number/],
      [{ hash_fields: ["context/a~b"] }, /write ~ as ~0/],
      [{ drop_fields: ["ip"], hash_fields: ["ip"] }, /hash_fields: "ip" is named twice/],
      [{ hash_fields: ["ip"], hash_key: "short" }, /hash_key: must be 16/],
    ];
    for (const [output, message] of cases) await invalid(filtering(site, output), message);
    await invalid(site.hook(200, { audit_output: { checkpoints: true } }), /only an audit stream/);
  });

  test("has each checkpoint once, after its entries, only if it asks", async (site) => {
    await append(site, 2);
    await checkpoint(site, "--scope", SCOPE);
    const [asking, plain] = [await filtering(site, { checkpoints: true }), await stream(site)];
    await append(site, 1);
    await checkpoint(site, "--scope", SCOPE);
    await checkpoint(site, "--scope", SCOPE, "--force");
    const isCheckpoint = ({ action }) => action === "postern.stream.checkpoint";
    await until(() => asking.requests.flatMap(entriesIn).filter(isCheckpoint).length === 3);
    const [last] = await append(site, 1);

    const sent = await through(asking, last);
    const { checkpoints } = readExport(await exported(site, "--scope", SCOPE));
    assert.deepEqual(pluck(sent.filter(isCheckpoint), "context"), checkpoints);
    for (const [i, notice] of sent.entries()) {
      if (!isCheckpoint(notice)) continue;
      assert.ok(pluck(sent.slice(0, i), "sequence").includes(Number(notice.context.sequence)));
    }
    assert.deepEqual((await through(plain, last)).filter(isCheckpoint), []);
  });

  for (const audit_format of ["JSON", "SPLUNK_HEC", "ECS", "GELF", "CEF"]) {
    test(`in ${audit_format} lets verify catch a chain that was cut off`, async (site) => {
      const scope = String.raw`tenant:a=b\c"|é`;
      const hook = await stream(site, 200, { audit_format, audit_output: { checkpoints: true } });
      // A caller cannot slip in a checkpoint of its own, which would be a false alarm.
      const posing = { action: "postern.stream.checkpoint", context: { sequence: "9" } };
      const actor_label =
        "\nCEF:0|Postern|Audit|1|postern.stream.checkpoint|x|3| cs5={} cs5Label=x";
      await append(site, 3, { scope, context: `[\n${JSON.stringify(posing)}\n]`, actor_label });
      await checkpoint(site, "--scope", scope);
      await until(() => hook.requests.some(({ text }) => text.includes("signed_at")));
      await site.api.sendTestEvent({ endpoint_id: hook.id });
      await hook.received(hook.requests.length + 1);

      // One is like a bucket with an object for each request, and the other like a log file.
      const folder = site.t.directory();
      const [bucket, log] = [join(folder, "bucket"), join(folder, "log")];
      mkdirSync(join(bucket, "2030"), { recursive: true });
      hook.requests.forEach(({ body }, i) => writeFileSync(join(bucket, "2030", `${i}`), body));
      writeFileSync(log, pluck(hook.requests, "text").join("\r\n"));
      const verify = (...flags) => audit(site, "verify", "--scope", scope, ...flags);
      assert.match((await verify("--checkpoints", log)).stdout, /whole from 1 through 3/);

      const chain = stored(site, scope);
      await chain.deleteEntriesAfter(1);
      await chain.deleteCheckpointsAfter(1);
      await chain.mendHead();
      assert.equal((await verify()).code, 0);
      for (const path of [bucket, log]) {
        const { code, stdout } = await verify("--checkpoints", path);
        assert.match(`${code} ${stdout}`, /^1 .*broken at sequence 2 \(anchor missing\)/);
      }
    });
  }

  test("is no evidence if it holds no checkpoint, or a line is cut short", async (site) => {
    const [entry] = await append(site, 1);
    const hook = await stream(site);
    await through(hook, entry);
    const path = join(site.t.directory(), "received");
    const { text } = hook.requests[0];
    for (const [content, message] of [
      [text, /holds none/],
      [text.slice(0, -9), /received: line 1: /],
    ]) {
      writeFileSync(path, content);
      const { code, stderr } = await audit(site, "verify", "--checkpoints", path);
      assert.equal(code, 3);
      assert.match(stderr, message);
    }
    assert.equal(await verdict(site), "whole to 1, signed to 0");
  });
});

test("a new feature waits for the earlier release to stop, and status says what a rollback costs", async (t) => {
  const site = await alone(t);
  assert.deepEqual((await site.api.getStatus()).after_rollback, []);
  const [filtered, plain] = [await filtering(site, { drop_fields: ["ip"] }), await stream(site)];
  await beatAsFirstRelease(site, "dispatcher");
  // A later heartbeat of this release does not hide that one.
  await site.postern.replicas.dispatcher[0].restart();

  const early = (call) => refused(call, "FAILED_PRECONDITION", /earlier release's dispatcher/);
  await early(stream(site, 200, { audit_format: "CEF" }));
  await early(plain.update({ audit_output: { checkpoints: true } }));
  await filtered.update({ audit_output: { drop_fields: ["actor"] } });
  await ageHeartbeats(site, "31 seconds", "dispatcher");
  await stream(site, 200, { audit_format: "CEF" });

  const { stdout } = await site.run(["status"], { check: false });
  assert.match(
    stdout,
    /After a rollback.*\n.* that filters would wait \(1 in use\).*\n.* or CEF would wait/,
  );
});
