// `postern.emit_change()`, in Postern's own database and in a source.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

import { uniqueName } from "../harness/database.js";
import { POSTGRES, suite, until } from "../harness/index.js";
import { countEvents, tablesHolding } from "../harness/storage/index.js";
import { deployWithSources, Team } from "./sources-support.js";
import { inTurn, payloadOf, Site } from "./support.js";

const EVERY_CHANGE = "AFTER INSERT OR UPDATE OR DELETE";

// A table of a host's, with the words to watch it.
class Invoices {
  name = uniqueName("invoices");

  constructor(site, db, drained) {
    Object.assign(this, { site, db, drained });
  }

  async create() {
    await this.db.query(`
      CREATE TABLE ${this.name} (id int PRIMARY KEY, total numeric, status text, account_id bigint,
                                 iban text, note text, paid_at timestamptz, lines jsonb, "a/b ~""c" int[])`);
    return this;
  }

  watch(args, { when = EVERY_CHANGE, each = "ROW" } = {}) {
    const literals = [...args, `environment=${this.site.environment}`].map((it) => `'${it}'`);
    return this.db.query(`CREATE OR REPLACE TRIGGER watch ${when} ON ${this.name} FOR EACH ${each}
                          EXECUTE FUNCTION postern.emit_change(${literals})`);
  }

  // Runs statements in which `invoices` names the table.
  run(sql, session = this.db) {
    return session.query(sql.replaceAll("invoices", this.name));
  }

  async countEvents() {
    await this.drained();
    return countEvents(this.site);
  }
}

const PLACES = {
  "its own database": async (site) => new Invoices(site, site.db, () => {}),
  async "a source"(site, file) {
    const team = new Team(site, file, POSTGRES);
    const source = team.list(await team.install());
    return new Invoices(site, source.db, () => source.emptied());
  },
};

const changesIn = (requests) => requests.map(({ json }) => [json.type, json.data]);

function declare(test) {
  test("each change is an event with the chosen columns, in order for each row", async (site, invoices) => {
    const hook = await site.hook(inTurn(500), { tenant: "7", ordered: true });
    await invoices.watch(["invoice", "status", "id", "tenant=account_id", "ordering_key=id"]);
    await invoices.run(`INSERT INTO invoices (id, status, account_id, note) VALUES (1, 'open', 7, 'no');
                        UPDATE invoices SET status = 'paid'; DELETE FROM invoices`);
    const requests = (await hook.received(4)).slice(1);
    assert.deepEqual(changesIn(requests), [
      ["invoice.created", { status: "open", id: 1 }],
      ["invoice.updated", { status: "paid", id: 1 }],
      ["invoice.deleted", { status: "paid", id: 1 }],
    ]);
    assert.deepEqual(Object.keys(requests[0].json.data), ["status", "id"]);
  });

  test("values keep their type and precision, and times are in UTC", async (site, invoices) => {
    const hook = await site.hook();
    const odd = 'a/b ~"c';
    await invoices.watch([
      "invoice",
      "total",
      "account_id",
      "note",
      "paid_at",
      "lines",
      "iban",
      odd,
    ]);
    const host = await invoices.db.connect();
    await invoices.run(
      `SET timezone = 'Asia/Kolkata';
       INSERT INTO invoices VALUES (1, 1.10, '', 9007199254740993, NULL, E'🐎 "\\n', '2030-01-02 03:04:05Z',
                                    '[{"a": null}]', '{1,2}')`,
      host,
    );
    const [request] = await hook.received(1);
    assert.match(payloadOf(request), /"total" ?: ?1\.10, ?"account_id" ?: ?9007199254740993,/);
    const { note, paid_at, lines, iban, [odd]: list } = request.json.data;
    assert.deepEqual([note, lines, iban, list], ['🐎 "\n', [{ a: null }], null, [1, 2]]);
    assert.match(paid_at, /^2030-01-02T03:04:05(Z|\+00:00)$/);
    assert.equal((await host.query("SHOW timezone")).rows[0].TimeZone, "Asia/Kolkata");
  });

  test("an update is an event only if it changes what is sent, or the tenant", async (site, invoices) => {
    await invoices.run("INSERT INTO invoices (id, total, account_id) VALUES (1, 5, 7), (2, 5, 7)");
    await invoices.watch(["invoice", "id", "total", "status", "tenant=account_id"]);
    await invoices.run("UPDATE invoices SET note = 'x', total = 5, status = NULL");
    assert.equal(await invoices.countEvents(), 0);
    await invoices.run("UPDATE invoices SET status = 'paid'");
    assert.equal(await invoices.countEvents(), 2);

    const hook = await site.hook(200, { tenant: "8" });
    await invoices.run("UPDATE invoices SET account_id = 8 WHERE id = 2");
    assert.deepEqual(changesIn(await hook.received(1)), [
      ["invoice.updated", { id: 2, total: 5, status: "paid" }],
    ]);
  });

  test("a rollback emits nothing, and a NULL tenant or key is none", async (site, invoices) => {
    const hook = await site.hook();
    await invoices.watch(["invoice", "id", "tenant=account_id", "ordering_key=status"]);
    await invoices.run("BEGIN; INSERT INTO invoices (id) VALUES (1); ROLLBACK");
    await invoices.run("INSERT INTO invoices (id) VALUES (2)");
    const [{ json }] = await hook.received(1);
    const { tenant, ordering_key } = await site.api.getEvent({ id: json.event_id });
    assert.deepEqual([json.data, tenant, ordering_key], [{ id: 2 }, "", ""]);
    assert.equal(await invoices.countEvents(), 1);
  });

  test("a redacted column is sent, and then blanked", async (site, invoices) => {
    const hook = await site.hook();
    const iban = randomUUID();
    await invoices.watch(["invoice", "id", "redact=iban", 'redact=a/b ~"c']);
    await invoices.run(`INSERT INTO invoices (id, iban, "a/b ~""c") VALUES (1, '${iban}', '{5}')`);
    const [{ json }] = await hook.received(1);
    assert.deepEqual(json.data, { id: 1, iban, 'a/b ~"c': [5] });
    await until(async () => (await tablesHolding(site, iban)).length === 0);
    const { payload } = await site.api.getEvent({ id: json.event_id });
    assert.deepEqual(JSON.parse(payload), { id: 1, iban: "[redacted]", 'a/b ~"c': "[redacted]" });
  });

  test("it emits with the rights of whoever changes the row", async (site, invoices) => {
    await invoices.watch(["invoice", "id"]);
    const { name, url } = await invoices.db.createRole();
    await invoices.run(`GRANT INSERT ON invoices TO ${name}`);
    const host = await invoices.db.connect(url);
    const insert = () => invoices.run("INSERT INTO invoices (id) VALUES (1)", host);
    await assert.rejects(insert(), { code: "42501" });
    await invoices.db.query(`GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA postern TO ${name}`);
    await insert();
    assert.equal(await invoices.countEvents(), 1);
    await invoices.db.query(`DROP OWNED BY ${name}`);
  });

  test("misuse is an error that names it", async (site, invoices) => {
    for (const [args, message, trigger] of [
      [["invoice", "id"], /AFTER|BEFORE/, { when: "BEFORE INSERT" }],
      [["invoice", "id"], /FOR EACH/, { each: "STATEMENT" }],
      [["invoice"], /column/],
      [["invoice", "id", "totl"], /totl/],
      [["invoice", "id", "tenant=acount"], /acount/],
      [["invoice", "id", "ordering_key=ident"], /ident/],
      [["invoice", "id", "redact=ibam"], /ibam/],
      [["invoice", "id", "tennant=account_id"], /tennant/],
      [["an invoice", "id"], /type/],
    ]) {
      await invoices.watch(args, trigger);
      await assert.rejects(invoices.run("INSERT INTO invoices (id) VALUES (1)"), { message });
    }
    assert.equal(await invoices.countEvents(), 0);
  });
}

suite("row changes", deployWithSources, (test) => {
  for (const [place, open] of Object.entries(PLACES)) {
    declare((title, body) =>
      test(`in ${place}, ${title}`, async (t, { postern, file }) => {
        const site = await Site.create(t, postern);
        await body(site, await (await open(site, file)).create());
      }),
    );
  }
});
