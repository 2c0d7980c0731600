// The file that lists sources.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";

import { POSTGRES, prepare, replaceFile, test, until } from "../harness/index.js";
import { urlWith } from "../harness/sockets.js";
import { aloneWithSources, eventIds, statusOfSource } from "./sources-support.js";

const PASSWORD = "hunter2-hunter2";

// Nothing listens at these, should a relay take the file after all.
const postgresUrl = `postgresql://ann:${PASSWORD}@127.0.0.1:0/app`;
const mysqlUrl = `mysql://ann:${PASSWORD}@localhost/app?socket=/nonexistent/socket`;

const COLUMNS = { id: "id", type: "type", payload: "payload" };
const billing = (fields) => ({ name: "billing", url: postgresUrl, ...fields });

// Each with what the message must say besides the source's name.
const BAD_ENTRIES = [
  [{ url: undefined }, /url/],
  [{ url_file: "/nonexistent/url" }, /url_file/],
  [{ url: undefined, url_file: "/nonexistent/url" }, /url_file/],
  [{ url: 5 }, /url/],
  [{ url: postgresUrl.replace("postgresql", "oracle") }, /url/],
  [{ url: `${mysqlUrl}&ssl-mode=SOMETIMES` }, /ssl-mode/],
  [{ url: `${mysqlUrl}&colour=red` }, /colour/],
  [{ environment: "a b" }, /environment/],
  [{ enviroment: "production" }, /enviroment/],
  [{ preset: "maxwell" }, /preset/],
  [{ columns: COLUMNS }, /table/],
  [{ table: "t", columns: [] }, /columns/],
  [{ table: "t", columns: { ...COLUMNS, payload: undefined } }, /payload/],
  [{ table: "t", columns: { ...COLUMNS, id: undefined } }, /\bid\b/],
  [{ table: "t", columns: { ...COLUMNS, tennant: "t" } }, /tennant/],
  [{ table: "t", columns: { ...COLUMNS, tenant: 5 } }, /tenant/],
  [
    { table: "t", columns: { ...COLUMNS, ordering_key: "k" } },
    /ordering_key.*order|order.*ordering_key/,
  ],
];

const BAD_FILES = [
  ["", /JSON/],
  [JSON.stringify([billing()]).slice(0, -1), /JSON/],
  [JSON.stringify(billing()), /array/],
  ['["billing"]', /object/],
  ...[undefined, "", "a b", "x".repeat(64)].map((name) => [
    JSON.stringify([billing({ name })]),
    /name/,
  ]),
  [JSON.stringify([billing(), billing({ table: "other" })]), /billing/],
  ...BAD_ENTRIES.map(([fields, cause]) => [JSON.stringify([billing(fields)]), cause, /billing/]),
];

test("a bad file stops a relay with the source and the field, and never the password", async (t) => {
  const postern = await prepare(t);
  await postern.cli(["migrate"]);
  const sources = join(t.directory(), "list");
  const relay = postern.add("relay", { sources });
  assert.ok((await relay.refusal()).includes(sources));
  for (const [content, ...causes] of BAD_FILES) {
    replaceFile(sources, content);
    const message = await relay.refusal();
    for (const cause of causes) assert.match(message, cause, `${content}\n${message}`);
    assert.ok(!message.includes(PASSWORD), message);
  }
});

test("a change to the file adds and removes sources, and a bad one changes nothing", async (t) => {
  const settings = { reclaim_after: "2s" };
  const { site, team, file } = await aloneWithSources(t, POSTGRES, undefined, { settings });
  const [relay] = site.postern.replicas.relay;
  const [former, latter] = [await team.install(), await team.install()];
  const hook = await site.hook();
  const ids = [await team.list(former).emit()];
  await former.emptied();

  replaceFile(file.path, JSON.stringify([{ ...latter.entry, preset: "maxwell" }]));
  await relay.logged(new RegExp(`(warning|error) .*${latter.name}.*preset`));
  ids.push(await former.emit());
  await former.emptied();

  file.remove(former);
  ids.push(await team.list(latter).emit());
  await latter.emptied();
  const sessions = () => former.db.count("pg_stat_activity WHERE usename = $1", [former.role.name]);
  await until(async () => (await sessions()) === 0, "the relay to leave the removed source");
  await former.emit();
  await until(async () => (await site.api.getStatus()).sources.length === 1);
  assert.deepEqual(eventIds(await hook.received(3)).sort(), ids.sort());
  assert.equal(await former.countRows(), 1);

  rmSync(file.path);
  await relay.logged(new RegExp(`(warning|error) .*${file.path}.*(No such file|cannot be read)`));
  await latter.emit();
  await latter.emptied();
});

test("a url_file is read again when its password changes", async (t) => {
  const { site, team } = await aloneWithSources(t, POSTGRES);
  const url_file = join(t.directory(), "url");
  const source = await team.install({ url: undefined, url_file });
  replaceFile(url_file, `${urlWith(source.role.url, { password: PASSWORD })}\n`);
  await team.list(source).emit();
  await statusOfSource(site, source, ({ error }) => /password/.test(error));
  const said = JSON.stringify(await site.api.getStatus()) + site.postern.replicas.relay[0].log;
  assert.ok(!said.includes(PASSWORD));

  replaceFile(url_file, `${source.role.url}\n`);
  await source.emptied();
  await statusOfSource(site, source, ({ error }) => !error);
});
