// What the bundled libraries look for at run time. scripts/test-tarball runs this, with the
// programs confined to a tree that has none of the build's libraries, and with MySQL 8.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import {
  createAuthority,
  createDatabase,
  createSource,
  deploy,
  MYSQL,
  startMysql,
  startPostgres,
  startReceiver,
  test,
} from "../harness/index.js";

const TREE = process.env.POSTERN_TEST_TREE ?? assert.fail("run scripts/test-tarball");

test("a row in MySQL reaches an HTTPS receiver, through a PostgreSQL with TLS", async (t) => {
  const authority = await createAuthority(t);
  const tls = await authority.issue();
  const system = "/etc/ssl/certs/ca-certificates.crt";
  mkdirSync(join(TREE, system, ".."), { recursive: true });
  copyFileSync(authority.bundle, join(TREE, system));

  const source = await createSource(t, MYSQL, { server: await startMysql(t, { tls }) });
  const plugin = "SELECT plugin FROM mysql.user WHERE user = $1";
  assert.equal(await source.db.value(plugin, [source.role.name]), "caching_sha2_password");
  const sources = "/opt/sources.json";
  writeFileSync(join(TREE, sources), JSON.stringify([source.entry]));

  const db = await createDatabase(t, await startPostgres(t, { tls }));
  const database_url = `${db.url}?sslmode=verify-full&sslrootcert=${system}`;
  const postern = await deploy(t, { db, settings: { database_url, sources } });
  const receiver = await startReceiver(t, 200, { tls });
  await postern.endpoint(receiver);

  const id = await source.emit();
  const [{ json }] = await receiver.received(1);
  assert.equal(json.event_id, id);
});
