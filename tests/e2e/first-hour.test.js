import assert from "node:assert/strict";

import { RESET, test, until } from "../harness/index.js";
import { cliError, ONCE } from "./history-support.js";
import { alone, dateDaysAgo, refused, sharing } from "./support.js";

// The slips that a new user makes, and what Postern says to each.

test("events that arrive where there is no endpoint or key are pointed out", async (t) => {
  const site = await alone(t);
  const unheard = async () =>
    (await site.api.getStatus()).problems.flatMap(
      (problem) => /arriving in the environment "(.*?)"/.exec(problem)?.[1] ?? [],
    );
  const emitTo = (environment) => site.postern.emit("a", "{}", { environment, tenant: "acme" });
  await site.postern.bootstrap("prod");
  await Promise.all(["default", "prod", "prod-1"].map(emitTo));
  const id = await emitTo("prod0");
  await site.postern.drained();
  assert.deepEqual(await unheard(), ["prod-1", "prod0"]);

  const explain = (api) => api.explainEvent({ id });
  await refused(explain(site.api), "NOT_FOUND", /"prod0", which has no endpoint and no key/);
  await refused(explain(await site.clientWith(["READ"])), "NOT_FOUND", /^(?!.*prod0)/);

  await site.postern.bootstrap("prod0");
  assert.deepEqual(await unheard(), ["prod-1"]);
  await refused(explain(site.api), "NOT_FOUND", /"prod0", and this key is for "default"/);
});

sharing("a new user's slips", {}, (test) => {
  test("explain takes a delivery's id, and the list shows its endpoint and status", async (site) => {
    const teapot = await site.hook(418, { policy: ONCE });
    const broken = await site.hook(RESET, { policy: ONCE });
    await site.emit();
    const [{ id }] = await teapot.settled(1);
    const { verdicts } = JSON.parse((await site.run(["events", "explain", id, "--json"])).stdout);
    assert.deepEqual(
      verdicts.map((verdict) => verdict.endpoint_id),
      [teapot.id],
    );
    const stranger = id.slice(0, -16) + "1".padStart(16, "0");
    assert.match(await cliError(site, `events explain ${stranger}`), /there is no delivery/);

    await broken.settled(1);
    const { stdout } = await site.run(["deliveries", "list"]);
    assert.match(stdout, new RegExp(` ${broken.id} +-$`, "m"));
    assert.match(stdout, /ENDPOINT_ID +STATUS_CODE\n/);
    assert.match(stdout, new RegExp(`^${id} .* ${teapot.id} +418$`, "m"));
  });

  test("--since and --until take a day", async (site) => {
    const id = await site.emit();
    const list = async (...flags) => (await site.run(["events", "list", ...flags])).stdout;
    await until(async () => (await list("--since", dateDaysAgo(1))).includes(id));
    assert.ok(!(await list("--until", dateDaysAgo(1))).includes(id));
    assert.match(await cliError(site, "events list --since 2026-02-30"), /nor a day in UTC/);
  });

  test("discard warns of an id that does not exist", async (site) => {
    const hook = await site.hook();
    const sent = await site.emit();
    await hook.settled(1);
    const warning = async (...flags) => (await site.run(["discard", ...flags, "--dry-run"])).stderr;
    assert.match(await warning("--event", `evt_${"0".repeat(31)}1`), /warning: there is no evt_0/);
    const unknown = `discard --endpoint ep_${"0".repeat(15)}1 --dry-run`;
    assert.match(await cliError(site, unknown), /there is no endpoint/);
    assert.doesNotMatch(await warning("--event", sent, "--endpoint", hook.id), /warning/);
  });

  test("an import names the new endpoints for which it makes up a key", async (site) => {
    const secret = `whsec_${Buffer.alloc(24, 1).toString("base64")}`;
    const wire_profile = { signatures: [{ scheme: "STANDARD_V1A" }] };
    const input = [{ secret: null }, {}, { secret }, { secret, wire_profile }, { kind: "PULL" }]
      .map((fields, n) => ({
        ...(!fields.kind && { url: "http://127.0.0.1:1/hook" }),
        ...{ tenant: "acme", types: ["a"], external_id: `e${n}`, ...fields },
      }))
      .map((endpoint) => JSON.stringify(endpoint))
      .join("\n");
    const warning = async (...flags) =>
      (await site.run(["endpoints", "import", "-", ...flags], { input })).stderr;
    assert.match(await warning("--dry-run"), /warning: lines 1-2, 4: no secret/);
    assert.match(await warning(), /warning: lines 1-2, 4: no secret/);
    assert.doesNotMatch(await warning(), /warning/);
  });
});
