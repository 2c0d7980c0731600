import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import {
  adoptTable,
  createSource,
  MYSQL,
  NUMBERED_TABLE,
  POSTGRES,
  ROLES,
  startMysql,
  test,
} from "../harness/index.js";
import { CHART, EVERYTHING, find, render, source } from "./chart.js";
import { Pod } from "./cluster/pod.js";

const renderWith = (...sources) => render("--set-json", `sources=${JSON.stringify(sources)}`);
const podOf = (objects, role) => find(objects, "Deployment", role).spec.template;

test("the relay's pod can drain each source that the values list", async (t) => {
  const own = await createSource(t, POSTGRES);
  const server = await startMysql(t);
  const adopted = await adoptTable(t, MYSQL, { ...NUMBERED_TABLE, server });
  const layout = { id: "uuid PRIMARY KEY", type: "name", payload: "json", account: "name" };
  const preset = { preset: "debezium", columns: { tenant: "account" } };
  const debezium = await adoptTable(t, POSTGRES, { table: "outboxevent", layout, entry: preset });
  await own.emit();

  const longest = "a.".repeat(126) + "a";
  const objects = await renderWith(
    { name: "Billing_1.eu", environment: "production" },
    { name: "orders", url: { key: "mysql" }, table: "outgoing", ...NUMBERED_TABLE.entry },
    { name: "users", url: { secret: longest }, ca: { secret: "users-ca" }, ...preset },
  );
  const held = {
    "postern-sources": { "Billing_1.eu": `${own.entry.url}\n`, mysql: adopted.entry.url },
    [longest]: { users: debezium.entry.url },
    "users-ca": { "ca.crt": "" },
    "postern-database": { url: "" },
    "postern-keys": { "relay-token": "" },
  };
  const read = async (kind, name) =>
    kind === "secrets" ? held[name] : find(objects, "ConfigMap", "sources").data;
  const pod = await new Pod(t, podOf(objects, "relay")).prepare({ read });
  for (const { name } of pod.spec.volumes) assert.match(name, /^[a-z][a-z0-9-]{0,61}[a-z0-9]$/);
  assert.equal(
    (await pod.exec(["postern", "sources", "check"])).stdout,
    "Billing_1.eu: ok, 1 row waiting\norders: ok, 0 rows waiting\nusers: ok, 0 rows waiting\n",
  );
});

test("only relays get sources' Secrets, and of an authority's only its certificate", async () => {
  const objects = await render(...EVERYTHING);
  const holders = objects.filter((object) => /billing/.test(JSON.stringify(object)));
  assert.deepEqual(
    holders.map(({ metadata }) => metadata.name),
    ["postern-sources", "postern-relay"],
  );
  const { projected } = podOf(objects, "relay").spec.volumes.find((volume) => volume.projected);
  assert.deepEqual(projected.sources, [
    { secret: { name: "billing-ca", items: [{ key: "root.pem", path: "billing.crt" }] } },
  ]);
});

test("a change of sources within the same Secrets replaces no pod", async () => {
  const before = await renderWith({ name: "billing" }, { name: "users" });
  const after = await renderWith({ name: "orders" }, { name: "billing", environment: "staging" });
  for (const role of ROLES) assert.deepEqual(podOf(after, role), podOf(before, role));
  assert.notDeepEqual(find(after, "ConfigMap", "sources"), find(before, "ConfigMap", "sources"));
});

test("with no sources, nothing refers to any", async () => {
  const objects = await render();
  assert.doesNotMatch(JSON.stringify(objects), /\bsources|POSTERN_SOURCES/);
  assert.deepEqual(await render("--set", "sources=null"), objects);
});

test("the schema has the columns that the relay knows", () => {
  const { definitions } = JSON.parse(readFileSync(`${CHART}/values.schema.json`, "utf8"));
  const header = readFileSync(source("libs/common/domain/sources/layout.h"), "utf8");
  const [, names] = header.match(/kFieldNames = [^{]*\{([^}]*)\}/);
  const { columns } = definitions.source.properties;
  assert.deepEqual(columns.propertyNames.enum, JSON.parse(`[${names}]`));
});

test("a mistake in a source is refused, and named", async () => {
  const columns = { id: "id", type: "type", payload: "payload" };
  const mistakes = [
    [{ name: undefined }, /name/],
    [{ name: "my orders" }, /1.name/],
    [{ name: ".." }, /1.name/],
    [{ name: "n".repeat(64) }, /1.name/],
    [{ name: "billing" }, /billing: name: is used twice/],
    [{ url: "postgresql://orders" }, /url/],
    [{ url_file: "/run/orders" }, /url_file/],
    [{ url: { secret: "Orders" } }, /secret/],
    [{ url: { key: "../orders" } }, /key/],
    [{ url: { secret: "postern-keys" } }, /orders: url.secret/],
    [{ url: { secret: "postern-sender" } }, /orders: url.secret/],
    [{ url: { key: "billing" } }, /orders: has the url and table of billing/],
    [{ ca: { key: "ca.crt" } }, /secret/],
    [{ environment: "a/b" }, /environment/],
    [{ preset: "maxwell" }, /preset/],
    [{ table: " " }, /table/],
    [{ columns }, /orders: columns: .* a table/],
    [{ table: "t", columns: { id: "id", type: "type" } }, /orders: columns: .* payload/],
    [{ table: "t", columns: { ...columns, tennant: "account" } }, /tennant/],
    [{ preset: "debezium", columns: { id: "" } }, /columns.id/],
    [{ preset: "debezium", columns: { ordering_key: "key" } }, /orders: columns.ordering_key/],
  ];
  for (const [fields, error] of mistakes) {
    const rendering = renderWith({ name: "billing" }, { name: "orders", ...fields });
    await assert.rejects(rendering, error, JSON.stringify(fields));
  }
});
