import assert from "node:assert/strict";

import { prepare, test } from "../harness/index.js";
import { replaceSealedSecrets, sealedSecrets } from "../harness/storage/index.js";
import { alone, pluck, range, Site, tablesHolding, verify } from "./support.js";

const generate = async (postern) => (await postern.cli(["master-key", "generate"])).stdout.trim();

const status = async (postern) =>
  JSON.parse((await postern.cli(["master-key", "status", "--json"])).stdout).keys;

const reseal = (postern, keys, ...flags) =>
  postern.cli(["master-key", "reseal", ...flags], {
    env: { POSTERN_MASTER_KEY: keys.join() },
    check: false,
  });

// Replaces the replicas that hold the master key, one at a time.
async function roll({ replicas }, keys) {
  for (const service of [...replicas.admin, ...replicas.dispatcher]) {
    await service.stop();
    await service.start({ master_key: keys.join() });
  }
}

test("the master key is rotated while deliveries flow, and not one attempt fails", async (t) => {
  const site = await alone(t, { replicas: { dispatcher: 2, admin: 2 } });
  const { postern } = site;
  const sites = [site, await Site.create(t, postern)];
  const hooks = await Promise.all(
    range(8).map((n) => sites[n % 2].hook(200, { headers: { "x-n": `${n}` } })),
  );
  await site.api.deleteEndpoint({ id: (await site.hook()).id });
  const [old, fresh] = [postern.settings.master_key, await generate(postern)];
  const [{ id: oldId }] = await status(postern);

  let sent = 0;
  const underLoad = async (step) => {
    const emitting = Promise.all(sites.map((each) => each.emitMany(20)));
    const result = await step();
    await emitting;
    sent += 20;
    for (const hook of hooks) await hook.received(sent);
    return result;
  };
  await underLoad(() => roll(postern, [old, fresh]));
  await underLoad(() => roll(postern, [fresh, old]));
  const [{ id }, needed] = await status(postern);
  // The eight endpoints are audit subjects too, as are the keys that made them.
  const sealed = { forgotten: false, endpoints: 8, audit_subjects: needed.audit_subjects };
  assert.ok(sealed.audit_subjects > 8);
  assert.deepEqual(needed, { id: oldId, current: false, ...sealed });
  assert.match((await postern.cli(["master-key", "status"])).stdout, /8 +\d+ +still needed/);

  const { stderr } = await underLoad(() => reseal(postern, [fresh, old], "--chunk", "3"));
  assert.match(stderr, /resealed: 8\./);
  assert.deepEqual(await status(postern), [{ id, current: true, ...sealed }]);
  assert.match((await reseal(postern, [fresh, old])).stderr, /resealed: 0\./);
  await underLoad(() => roll(postern, [fresh]));
  await underLoad(async () => {});

  for (const [n, hook] of hooks.entries()) {
    assert.deepEqual(new Set(pluck(await hook.settled(sent), "attempt_count")), new Set([1]));
    for (const request of hook.requests) verify(hook.secret, request);
    assert.equal(hook.requests.at(-1).headers["x-n"], `${n}`);
  }
  for (const key of [old, fresh].flatMap((text) => [text, Buffer.from(text, "base64")])) {
    assert.deepEqual(await tablesHolding(postern, key), []);
  }
});

test("a wrong master key stops start-up by name, before the service listens", async (t) => {
  const site = await alone(t);
  const { postern } = site;
  const [old, wrong] = [postern.settings.master_key, await generate(postern)];
  const [{ id }] = await status(postern);
  const assertRefused = async () => {
    for (const role of ["admin", "dispatcher"]) {
      const stderr = await postern.add(role, { master_key: wrong }).refusal();
      assert.match(stderr, new RegExp(`master_key: holds \\w{8} but not ${id}`));
      assert.ok(!stderr.includes(wrong) && !stderr.includes("listening"));
    }
  };
  await assertRefused();

  // Nor can a key be dropped while it still seals something.
  await site.hook();
  await postern.replicas.admin[0].restart({ master_key: `${wrong},${old}` });
  await assertRefused();
});

test("of two replicas that wait for the migration with different keys, one stops", async (t) => {
  const postern = await prepare(t);
  const rivals = [
    await postern.add("admin").launch(),
    await postern.add("dispatcher", { master_key: await generate(postern) }).launch(),
  ];
  for (const { process } of rivals) process.dismissed = true;
  await postern.cli(["migrate"]);
  const { code, stderr } = await Promise.race(rivals.map(({ process }) => process.exited));
  assert.equal(code, 1);
  assert.match(stderr, /master_key: holds/);
  await rivals.find(({ running }) => running).ready();
});

test("reseal refuses a list that the services do not run with", async (t) => {
  const site = await alone(t);
  const { postern } = site;
  await site.hook();
  const [old, fresh] = [postern.settings.master_key, await generate(postern)];
  const assertRefused = async (message, keys, ...flags) => {
    const before = await status(postern);
    const { code, stderr } = await reseal(postern, keys, ...flags);
    assert.equal(code, 1);
    assert.match(stderr, message);
    assert.deepEqual(await status(postern), before);
  };
  await assertRefused(/but the services seal with/, [fresh, old]);
  await roll(postern, [fresh, old]);
  await assertRefused(/holds \w{8} but not \w{8}/, [fresh]);
  await assertRefused(/POSTERN_MASTER_KEY is not set/, []);
  await assertRefused(/master_key: key 2 is/, [fresh, "short"]);
  await assertRefused(/--chunk: /, [fresh, old], "--chunk", "0");
});

test("reseal names a damaged value, and goes on past it", async (t) => {
  const site = await alone(t);
  const { postern } = site;
  const hooks = [await site.hook(), await site.hook(), await site.hook()];
  // Endpoints are resealed in the order of their ids, so the others come after this one.
  const [damaged] = hooks.sort((a, b) => (a.id < b.id ? -1 : 1));
  const sealed = await sealedSecrets(site, damaged);
  await replaceSealedSecrets(site, damaged, Buffer.concat([sealed, Buffer.from("x")]));
  const keys = [await generate(postern), postern.settings.master_key];
  await roll(postern, keys);

  const { code, stderr } = await reseal(postern, keys, "--chunk", "1");
  assert.equal(code, 1);
  assert.match(stderr, /ep_\w+: the sealed value was changed/);
  assert.deepEqual(pluck(await status(postern), "endpoints"), [2, 1]);
});

test("reseal does not undo a secret's rotation that commits while it runs", async (t) => {
  const site = await alone(t);
  const { postern, db } = site;
  const hook = await site.hook();
  const sealed = () => sealedSecrets(site, hook);
  const write = (session, bytes) => replaceSealedSecrets({ db: session }, hook, bytes);
  const before = await sealed();
  const keys = [await generate(postern), postern.settings.master_key];
  await roll(postern, keys);
  await site.api.rotateEndpointSecret({ id: hook.id });
  const after = await sealed();

  // The rotation's write is made again, and held open until reseal waits for it.
  await write(db, before);
  const session = await db.begin();
  await write(session, after);
  const resealing = reseal(postern, keys);
  await db.blockedBy(session);
  await session.query("COMMIT");
  assert.equal((await resealing).code, 0);
  assert.deepEqual(await sealed(), after);
});

test("a lost key can be forgotten, and what it sealed is sent once it is found", async (t) => {
  const site = await alone(t);
  const { postern } = site;
  const stuck = await site.hook();
  const [lost, fresh] = [postern.settings.master_key, await generate(postern)];
  const mistaken = await postern.cli(["master-key", "forget", lost], { check: false });
  assert.match(mistaken.stderr, /no master key in use has that id/);
  assert.ok(!mistaken.stderr.includes(lost));

  await postern.cli(["master-key", "forget", (await status(postern))[0].id]);
  await roll(postern, [fresh]);
  const working = await site.hook();
  await site.emit();
  await working.received(1);
  await stuck.becomes(({ last_error }) => /master_key lacks/.test(last_error));

  await roll(postern, [fresh, lost]);
  verify(stuck.secret, (await stuck.received(1))[0]);
});
