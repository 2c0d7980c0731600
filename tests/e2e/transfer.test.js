import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import Stripe from "stripe";

import { duration, startReceiver, test, until } from "../harness/index.js";
import { holdEndpointLock } from "../harness/storage/index.js";
import { allOf, cli } from "./history-support.js";
import { change, openPortal, SHOWN } from "./portal-support.js";
import { inbox } from "./pull-support.js";
import {
  alone,
  invalid,
  pluck,
  range,
  refused,
  sharing,
  Site,
  tablesHolding,
  verify,
} from "./support.js";

const newSecret = () => `whsec_${randomBytes(24).toString("base64")}`;
const lines = (items) => items.map((item) => `${JSON.stringify(item)}\n`).join("");
const listed = ({ api }, request) => allOf(api.listEndpoints, { page_size: 500, ...request });

const importing = (site, input, ...flags) =>
  site.run(["endpoints", "import", "-", ...flags], { input, check: false });

async function imported(site, input, ...flags) {
  const { code, stdout, stderr } = await importing(site, input, ...flags);
  assert.equal(code, 0, stderr);
  return stdout;
}

const results = async ({ api }, endpoints, request) =>
  (await api.importEndpoints({ endpoints, ...request })).results;

// What an endpoint must still be after a move.
function portable(endpoint) {
  const local = ["id", "environment", "external_id", "health", "created_at", "updated_at", "etag"];
  return Object.fromEntries(Object.entries(endpoint).filter(([name]) => !local.includes(name)));
}

sharing("moving endpoints", {}, (test) => {
  test("2,000 move in, again without a change, and out with their secrets", async (site) => {
    const receiver = await startReceiver(site.t);
    const endpoints = range(2000).map((n) => ({
      tenant: `tenant-${n % 700}`,
      external_id: `old-${n}`,
      url: `${receiver.url}/${n}`,
      types: ["*"],
      secret: newSecret(),
      labels: { shard: String(n % 4) },
    }));
    const input = lines(endpoints);
    assert.match(await imported(site, input, "--dry-run"), /2000/);
    assert.deepEqual(await listed(site), []);
    await imported(site, input);
    const before = await listed(site);
    assert.match(await imported(site, input), /unchanged +2000|2000 unchanged/);
    assert.deepEqual(await listed(site), before);

    const exported = (await cli(site, "endpoints export")).stdout
      .trim()
      .split("\n")
      .map(JSON.parse);
    const secrets = (all) => Object.fromEntries(all.map((it) => [it.external_id, it.secret]));
    assert.equal(exported.length, 2000);
    assert.deepEqual(secrets(exported), secrets(endpoints));
    assert.equal((await listed(site, { labels: { shard: "3" } })).length, 500);
    await site.emit({ tenant: "tenant-699" });
    for (const request of await receiver.received(2)) {
      verify(endpoints[request.path.split("/").at(-1)].secret, request);
    }
  });

  test("a receiver notices nothing when its endpoint moves to another environment", async (site) => {
    const token = `Bearer ${randomBytes(12).toString("hex")}`;
    const hook = await site.hook(200, {
      tenant: "acme",
      description: 'é "quoted"\u2028',
      ordered: true,
      headers: { authorization: token },
      labels: { plan: "gold" },
      filters: [{ pointer: "/n", one_of: ["1.10", '"x"'] }],
      policy: { retry_delays: [duration(1500)], breaker_threshold: 0, rate_limit: 0.5 },
      wire_profile: {
        bare_payload: true,
        signatures: [{ scheme: "STANDARD_V1A" }, { scheme: "TIMESTAMPED_HMAC", header: "x-sig" }],
      },
    });
    await (await inbox(site, { types: ["other"] })).pause();
    await site.api.disableEndpoint(await site.hook(200, { customer_types_only: true }));
    await site.api.deleteEndpoint(await site.hook());
    const file = join(site.t.directory(), "endpoints.jsonl");
    writeFileSync(file, "x".repeat(100_000));
    chmodSync(file, 0o644);
    await cli(site, `endpoints export --output ${file}`);
    assert.equal(statSync(file).mode & 0o777, 0o600);

    const home = await Site.create(site.t, site.postern);
    for (const target of [home, home, site]) await cli(target, `endpoints import ${file}`);
    const [old, moved] = [await listed(site), await listed(home)];
    const inOrder = old.map(({ id }) => moved.find(({ external_id }) => external_id === id));
    assert.deepEqual([old.length, moved.length], [3, 3]);
    assert.deepEqual(inOrder.map(portable), old.map(portable));

    await home.emit({ tenant: "acme", payload: '{"n":1.1}' });
    const [{ text, headers }] = await hook.received(1);
    assert.deepEqual(Stripe.webhooks.constructEvent(text, headers["x-sig"], hook.secret), {
      n: 1.1,
    });
    assert.equal(headers.authorization, token);
    for (const secret of [token, hook.secret.slice(6)]) {
      assert.ok(readFileSync(file, "utf8").includes(secret));
      assert.deepEqual(await tablesHolding(site.postern, secret), []);
    }
  });

  test("an import changes what differs, and keeps the secret and status that it omits", async (site) => {
    const hook = await site.hook(200, { tenant: "acme", external_id: "one", description: "old" });
    await hook.pause();
    const line = { tenant: "acme", external_id: "one", url: hook.receiver.url, types: ["*"] };
    const updated = [{ outcome: "UPDATED", id: hook.id, error: "" }];
    assert.deepEqual(await results(site, [line], { dry_run: true }), updated);
    assert.equal((await site.api.getEndpoint(hook)).description, "old");
    assert.deepEqual(await results(site, [line]), updated);
    const [{ description, status, secret }] = (await site.api.exportEndpoints()).endpoints;
    assert.deepEqual([description, status, secret], ["", "PAUSED", hook.secret]);

    await site.emit({ tenant: "acme" });
    await hook.written(1);
    const other = newSecret();
    assert.deepEqual(await results(site, [{ ...line, secret: other, status: "ACTIVE" }]), updated);
    verify(other, (await hook.received(1))[0]);
  });

  test("an import can name an exported endpoint, and clears neither name nor confinement", async (site) => {
    const { id } = await inbox(site, { customer_types_only: true });
    const line = { id, kind: "pull", all_tenants: true, types: ["*"] };
    for (const names of [{ external_id: "mine" }, {}])
      await imported(site, lines([{ ...line, ...names }]));
    const [only, ...rest] = await listed(site);
    assert.deepEqual([only.external_id, only.customer_types_only, rest], ["mine", true, []]);
  });

  test("each endpoint of a call stands or falls alone", async (site) => {
    const { url } = await startReceiver(site.t);
    const good = { tenant: "acme", external_id: "good", url, types: ["*"] };
    await results(site, [good]);
    const flaws = [
      [{ external_id: "" }, /external_id/],
      [{ external_id: "a", url: "ftp://127.0.0.1/" }, /url: /],
      [{ external_id: "b", secret: "whsec_short" }, /secret: /],
      [{ external_id: "c", tenant: "" }, /tenant/],
      [{ kind: "PULL", url: "" }, /kind/],
    ];
    const call = [...flaws.map(([flaw]) => ({ ...good, ...flaw })), { ...good, tenant: "globex" }];
    for (const dry_run of [true, false]) {
      const found = await results(site, call, { dry_run });
      assert.equal(found.pop().outcome, "CREATED");
      assert.deepEqual(pluck(found, "outcome"), Array(flaws.length).fill("REFUSED"));
      found.forEach(({ error }, i) => assert.match(error, flaws[i][1]));
    }
    assert.deepEqual(pluck(await listed(site), "tenant"), ["acme", "globex"]);
    for (const count of [0, 101])
      await invalid(results(site, Array(count).fill(good)), /^endpoints: /);
  });

  test("imports that run at once make each endpoint once", async (site) => {
    const all = range(30).map((n) => ({
      kind: "PULL",
      tenant: "a",
      external_id: `${n}`,
      types: ["*"],
    }));
    const calls = await Promise.all([all, [...all].reverse(), all].map((it) => results(site, it)));
    const outcomes = pluck(calls.flat(), "outcome").filter((outcome) => outcome !== "UNCHANGED");
    assert.deepEqual(outcomes, Array(30).fill("CREATED"));
    assert.equal((await listed(site)).length, 30);
  });

  test("an import that waits for one endpoint lets the portal make another", async (site) => {
    const portal = await openPortal(site);
    const { url } = await startReceiver(site.t);
    const fields = { tenant: SHOWN.tenant, url, types: [SHOWN.type] };
    const { id } = await site.hook(200, { tenant: SHOWN.tenant });
    const session = await holdEndpointLock(site, { id });
    const importing = results(site, [{ id, ...fields }]);
    await site.db.blockedBy(session);
    await portal.api.createEndpoint({ endpoint: fields });
    await session.query("COMMIT");
    assert.deepEqual(pluck(await importing, "outcome"), ["UPDATED"]);
  });

  test("bad lines are named by number, and nothing is written", async (site) => {
    const good = (n) => ({ kind: "PULL", tenant: "a", external_id: `${n}`, types: ["*"] });
    const rows = range(250).map((n) => JSON.stringify(good(n)));
    rows[1] = "";
    const windows = () => `\ufeff${rows.join("\r\n")}`;
    for (const bad of [
      "{oops",
      JSON.stringify({ ...good("x"), colour: "red" }),
      JSON.stringify({ ...good("x"), types: [] }),
      JSON.stringify({ ...good(0), description: "the first line's name again" }),
    ]) {
      rows[204] = bad;
      const { code, stderr } = await importing(site, windows());
      assert.equal(code, 1, bad);
      assert.match(stderr, /line 205\b/);
      assert.deepEqual(await listed(site), []);
    }
    rows[204] = " ";
    await imported(site, windows());
    assert.equal((await listed(site)).length, 248);
  });

  test("an external id is unique within its tenant, and finds its endpoint", async (site) => {
    const named = (fields) => inbox(site, { external_id: "o'one", ...fields });
    const first = await named({ tenant: "acme", labels: { plan: "gold", region: "eu" } });
    const others = [await named({ tenant: "globex", labels: { plan: "gold" } }), await named()];
    for (const twin of [{ tenant: "acme" }, {}]) {
      await refused(named(twin), "ALREADY_EXISTS", /external_id/);
    }
    const spare = await inbox(site, { tenant: "acme" });
    await refused(spare.update({ external_id: "o'one" }), "ALREADY_EXISTS", /external_id/);

    const found = async (flags) =>
      pluck(JSON.parse((await cli(site, `endpoints list --json ${flags}`)).stdout).endpoints, "id");
    assert.deepEqual(await found("--external-id o'one"), pluck([first, ...others], "id"));
    assert.deepEqual(await found("--label plan=gold --label region=eu"), [first.id]);
    await site.api.deleteEndpoint(first);
    await cli(site, `endpoints update ${spare.id} --external-id o'one --label url=a=b`);
    assert.deepEqual(await found("--tenant acme --external-id o'one --label url=a=b"), [spare.id]);
  });

  test("bad labels and external ids are refused by field", async (site) => {
    const many = Object.fromEntries(range(21).map((n) => [`l${n}`, ""]));
    for (const labels of [
      many,
      { "": "a" },
      { "a b": "c" },
      { a: "b\nc" },
      { a: "x".repeat(256) },
    ]) {
      await invalid(inbox(site, { labels }), /labels/);
    }
    for (const external_id of ["x".repeat(256), "a\0b"]) {
      await invalid(inbox(site, { external_id }), /external_id: /);
      await invalid(site.api.listEndpoints({ external_id }), /external_id: /);
    }
  });

  test("a list can keep to the endpoints that are failing or gone", async (site) => {
    const hooks = await Promise.all(
      [200, 500, 410].map((status) => site.hook(status, { policy: { max_attempts: 1 } })),
    );
    await site.emit();
    await Promise.all(hooks.map((hook) => hook.attempted(1)));
    const unhealthy = pluck(await listed(site, { unhealthy: true }), "id");
    assert.deepEqual(unhealthy.sort(), pluck(hooks.slice(1), "id").sort());
  });
});

test("an import and an update of one endpoint do not deadlock", async (t) => {
  const site = await alone(t);
  const line = { kind: "PULL", tenant: "a", external_id: "crm", types: ["*"] };
  const [endpoint] = await results(site, [line]);
  const session = await holdEndpointLock(site, endpoint);
  const updating = change(site, endpoint, { description: "updated" });
  await site.db.blockedBy(session);
  const importing = results(site, [{ ...line, description: "imported" }]);
  await until(async () => (await site.db.countBlocked()) === 2);
  await session.query("COMMIT");
  await Promise.all([updating, importing]);
  assert.deepEqual(pluck(await listed(site), "description"), ["imported"]);
});
