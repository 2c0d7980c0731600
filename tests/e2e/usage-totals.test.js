import assert from "node:assert/strict";

import { test, until } from "../harness/index.js";
import { recordUsage, usageIsTotalled } from "../harness/storage/index.js";
import { finish, relayed } from "./history-support.js";
import { alone, dateDaysAgo } from "./support.js";

test("a type's count is the same once past days are added up, and falls as they are pruned", async (t) => {
  const site = await alone(t, { settings: { chore_prune: false }, replicas: { sweeper: 0 } });
  const { api, postern } = site;
  const record = (...days) =>
    recordUsage(site, {
      days: days.map(dateDaysAgo),
      environments: ["default", "default-2", "defaults"],
      tenants: ["", "acme", "globex"],
      types: ["a", "b"],
    });
  const counts = async (request) => {
    const { types } = await api.listTypes({ with_use: true, ...request });
    return Object.fromEntries(types.map(({ name, use }) => [name, use.events]));
  };
  await record(40, 3, 2);
  assert.deepEqual(await counts(), { a: 9, b: 9 });

  await site.emit({ type: "a" });
  await relayed(site);
  await postern.add("sweeper").start();
  await until(() => usageIsTotalled(site), "the sweeper to add up past days' usage");
  await site.emit({ type: "a" });
  await relayed(site);
  assert.deepEqual(await counts(), { a: 11, b: 9 });
  assert.deepEqual(await counts({ name: "b" }), { b: 9 });
  assert.deepEqual(await counts({ page_token: "a" }), { b: 9 });
  const listed = async (type) => (await api.listUsage({ type })).usage.length;
  assert.deepEqual([await listed("b"), await listed("c")], [9, 0]);

  // A day that the sweeper never saw counts too.
  await record(10);
  assert.deepEqual(await counts(), { a: 14, b: 12 });
  assert.equal(await listed("b"), 12);

  await finish(api.prune, { tables: ["usage"], chunk: 5 });
  assert.deepEqual(await counts(), { a: 11, b: 9 });
});
