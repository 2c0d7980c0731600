// `postern sources check`, and the rest of `postern sources`.

import assert from "node:assert/strict";

import {
  adoptTable,
  binary,
  createAuthority,
  createSource,
  MYSQL,
  NUMBERED_TABLE,
  POSTGRES,
  run,
  SourcesFile,
  sourceSql,
  startMysql,
} from "../harness/index.js";
import { urlWith } from "../harness/sockets.js";
import { emitNumbered, inEachDialect, numberedRows, startImpostor } from "./sources-support.js";

const postern = (args, env) => run(binary("postern"), args, { check: false, env });

// Checks sources, given by name, and gives the line that it prints for each.
async function check(t, entries, args = [], env = {}) {
  const sources = Object.entries(entries).map(([name, entry]) => ({ entry: { ...entry, name } }));
  const { path } = new SourcesFile(t, ...sources);
  const exit = await postern(["sources", "check", "--sources", path, ...args], env);
  const lines = [...exit.stdout.matchAll(/^([\w.-]+): (.*)$/gm)].map((match) => match.slice(1));
  return { ...exit, lines: Object.fromEntries(lines) };
}

// Each case is an entry, and what its line must say.
async function assertVerdicts(t, cases, env) {
  const entries = Object.entries(cases).map(([name, [entry]]) => [name, entry]);
  const { code, lines, stdout, stderr } = await check(t, Object.fromEntries(entries), [], env);
  assert.deepEqual(Object.keys(lines), Object.keys(cases), stdout + stderr);
  for (const [name, [{ url }, verdict]] of Object.entries(cases)) {
    assert.match(lines[name], verdict, `${name}: ${lines[name]}`);
    assert.ok(!(stdout + stderr).includes(new URL(url).password));
  }
  assert.equal(code, Object.values(lines).every((line) => OK.test(line)) ? 0 : 1);
}

const OK = /^ok, /;

const withQuery = ({ entry }, search) => ({ ...entry, url: urlWith(entry.url, { search }) });

inEachDialect("postern sources check", (test) => {
  test("it counts the rows that wait, and changes nothing", async (t, dialect, server) => {
    const own = await createSource(t, dialect, { server });
    const adopted = await adoptTable(t, dialect, { ...NUMBERED_TABLE, server });
    await emitNumbered(own, 2);
    await adopted.insert(numberedRows(3));
    const entries = { own: own.entry, adopted: adopted.entry };
    const { code, lines } = await check(t, entries);
    assert.deepEqual(
      [code, lines],
      [0, { own: "ok, 2 rows waiting", adopted: "ok, 3 rows waiting" }],
    );
    assert.deepEqual([await own.countRows(), await adopted.countRows()], [2, 3]);

    assert.deepEqual(Object.keys((await check(t, entries, ["adopted"])).lines), ["adopted"]);
    const unknown = await check(t, entries, ["billing"]);
    assert.notEqual(unknown.code, 0);
    assert.match(unknown.stderr, /billing/);
    assert.ok(JSON.parse((await check(t, entries, ["--json"])).stdout));
  });

  test("it names what is wrong with each", async (t, dialect, server) => {
    const { entry, db, table } = await adoptTable(t, dialect, {
      layout: { ...NUMBERED_TABLE.layout, done: "time NULL" },
      entry: NUMBERED_TABLE.entry,
      server,
    });
    const at = (parts) => ({ ...entry, url: urlWith(entry.url, parts) });
    // No two sources may have one URL and table, so each has a role of its own.
    const allowedTo = async (rights, columns) => {
      const { name, url } = await db.createRole();
      await db.query(`GRANT ${rights} ON ${table} TO ${name}`);
      return { ...entry, url, columns: { ...entry.columns, ...columns } };
    };
    const withColumns = (columns) => allowedTo("SELECT, UPDATE, DELETE", columns);
    const { port } = await startImpostor(t, (socket) => socket.destroy());
    const bare = await dialect.createDatabase(t, server);
    await assertVerdicts(t, {
      route: [at({ port }), /connect/i],
      password: [at({ password: "mistaken-guess" }), /password/],
      database: [{ url: urlWith(db.url, { pathname: "/absent" }) }, /absent/],
      script: [{ url: bare.url }, /postern sources sql/],
      table: [{ ...entry, url: db.url, table: "absent" }, /absent/],
      column: [await withColumns({ tenant: "absent" }), /absent/],
      key: [await withColumns({ id: "tenant" }), /unique/],
      reading: [await allowedTo("DELETE"), /SELECT|denied/],
      deleting: [await allowedTo("SELECT"), /DELETE|denied/],
      marking: [await allowedTo("SELECT, DELETE", { processed: "done" }), /UPDATE|denied/],
      mark: [await withColumns({ processed: "tenant" }), /processed|tenant/],
      good: [entry, OK],
    });
  });

  test(
    "it names row security that may hide rows",
    async (t, dialect) => {
      const { entry, db, table } = await adoptTable(t, dialect, NUMBERED_TABLE);
      await db.query(`ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY`);
      await assertVerdicts(t, { hidden: [entry, /row security/] });
      await db.query(`CREATE POLICY everything ON ${table} USING (true)`);
      await assertVerdicts(t, { shown: [entry, OK] });
    },
    [POSTGRES],
  );

  test("it quotes no part of a password that lacks its escapes", async (t, dialect) => {
    // Read as it is written, its host is this machine and its port is no number.
    const url = `${dialect.name}://127.0.0.1:hunter2/hunter3@127.0.0.1:x/app`;
    const { code, stdout, stderr } = await check(t, { billing: { url } });
    assert.notEqual(code, 0);
    assert.match(stdout + stderr, /billing/);
    assert.doesNotMatch(stdout + stderr, /hunter/);
  });

  test("it gives up on a server that never answers", async (t, dialect) => {
    const { port } = await startImpostor(t);
    const url = `${dialect.name}://ann:hunter2@127.0.0.1:${port}/app`;
    await assertVerdicts(
      t,
      { mute: [{ url }, /time|answer/i] },
      { POSTERN_DATABASE_TIMEOUT: "1s" },
    );
  });

  test(
    "a URL can name a socket or MariaDB, and escape its password",
    async (t, dialect, server) => {
      const source = await createSource(t, dialect, { server });
      const password = "p@ss:/?#%é w";
      await source.db.query(`ALTER USER ${source.role.name} IDENTIFIED BY $1`, [password]);
      const url = urlWith(source.entry.url, { password: encodeURIComponent(password) });
      await assertVerdicts(t, {
        mariadb: [{ url: url.replace("mysql:", "mariadb:") }, OK],
        socket: [
          { url: urlWith(url, { hostname: "localhost", search: `socket=${server.socket}` }) },
          OK,
        ],
        missing: [
          { url: urlWith(url, { hostname: "localhost", search: "socket=/nonexistent" }) },
          /nonexistent/,
        ],
      });
    },
    [MYSQL],
  );

  test(
    "ssl-mode is never less than it says",
    async (t, dialect, server) => {
      const [authority, stranger] = [await createAuthority(t), await createAuthority(t)];
      const secured = await startMysql(t, { tls: await authority.issue("DNS:localhost") });
      const plain = await createSource(t, dialect, { server });
      const source = await createSource(t, dialect, { server: secured });
      await source.db.query(`ALTER USER ${source.role.name} REQUIRE SSL`);
      const named = { entry: { url: urlWith(source.entry.url, { hostname: "localhost" }) } };
      const verifying = ({ bundle }) => `ssl-mode=VERIFY_IDENTITY&ssl-ca=${bundle}`;
      const FAILED = /TLS|SSL|certificate/;
      await assertVerdicts(t, {
        preferred: [source.entry, OK],
        fallback: [plain.entry, OK],
        required: [withQuery(source, "ssl-mode=REQUIRED"), OK],
        disabled: [withQuery(source, "ssl-mode=DISABLED"), /denied/],
        unoffered: [withQuery(plain, "ssl-mode=REQUIRED"), FAILED],
        verified: [withQuery(named, verifying(authority)), OK],
        misnamed: [withQuery(source, verifying(authority)), FAILED],
        untrusted: [withQuery(named, verifying(stranger)), FAILED],
        unverifiable: [withQuery(plain, verifying(authority)), FAILED],
      });
    },
    [MYSQL],
  );

  test(
    "`sources sql` is for PostgreSQL unless it is told otherwise",
    async () => {
      assert.equal((await postern(["sources", "sql"])).stdout, await sourceSql(POSTGRES));
      for (const [flag, value] of [
        ["--dialect", "oracle"],
        ["--schema", 'a"; b'],
      ]) {
        const { code, stdout, stderr } = await postern(["sources", "sql", flag, value]);
        assert.deepEqual([code > 0, stdout], [true, ""]);
        assert.match(stderr, new RegExp(flag.slice(2)));
      }
    },
    [POSTGRES],
  );
});
