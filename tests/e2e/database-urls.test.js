// Database URLs as providers and frameworks hand them out.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";

import { createAuthority, createDatabase, startPostgres, suite } from "../harness/index.js";
import { unmigrated } from "./database-support.js";

async function secureDatabase(scope) {
  const [authority, stranger] = [await createAuthority(scope), await createAuthority(scope)];
  const postgres = await startPostgres(scope, { tls: await authority.issue("IP:127.0.0.1") });
  const postern = await unmigrated(scope, { db: await createDatabase(scope, postgres) });
  await postern.cli(["migrate"]);
  const { url } = postern.db;

  // A machine that trusts one authority, and has nothing in ~/.postgresql.
  const trusting = ({ bundle }) => ({ HOME: scope.directory(), SSL_CERT_FILE: bundle });
  const migrate = (url, env = trusting(authority)) =>
    postern.cli(["migrate"], { env: { ...env, POSTERN_DATABASE_URL: url } });
  // The certificate does not have this name.
  const misnamed = (query) =>
    `${url.replace("127.0.0.1", "localhost")}?hostaddr=127.0.0.1&${query}`;
  return { authority, stranger, postern, url, trusting, migrate, misnamed };
}

const VERIFYING = [
  "sslmode=verify-full",
  "sslmode=verify-full&sslrootcert=system",
  "sslrootcert=system",
  // Anyone can get a certificate from a public authority, so this checks the name too.
  "sslmode=verify-ca",
];

const REFUSED = {
  "?schema=app": [(url) => `${url}?schema=app`, /"schema".*remove it.*setting `schema`/],
  "an unknown parameter": [(url) => `${url}?sslmode=require&sslaccept=strict`, /sslaccept/],
  "a JDBC URL": [(url) => `jdbc:${url}`, /jdbc:[^]*postgresql:\/\/|postgresql:\/\/[^]*jdbc:/],
  "a driver in the scheme": [
    (url) => url.replace("postgresql", "postgresql+psycopg"),
    /\+psycopg[^]*postgresql:\/\/|postgresql:\/\/[^]*\+psycopg/,
  ],
};

suite("database URLs", secureDatabase, (test) => {
  for (const query of VERIFYING) {
    test(`${query} checks the server's name against the system's authorities`, async (t, it) => {
      const url = `${it.url}?${query}`;
      await it.migrate(url);
      await assert.rejects(it.migrate(url, it.trusting(it.stranger)), /certificate verify failed/);
      await assert.rejects(it.migrate(it.misnamed(query)), /does not match host name/);
    });
  }

  test("a root certificate of the user's own wins over the system's", async (t, it) => {
    const url = `${it.url}?sslmode=verify-full`;
    const ways = [
      (own, env) => it.migrate(`${url}&sslrootcert=${own.bundle}`, env),
      (own, env) => it.migrate(url, { ...env, PGSSLROOTCERT: own.bundle }),
      (own, env) => {
        mkdirSync(join(env.HOME, ".postgresql"));
        copyFileSync(own.bundle, join(env.HOME, ".postgresql/root.crt"));
        return it.migrate(url, env);
      },
    ];
    for (const migrate of ways) {
      await migrate(it.authority, it.trusting(it.stranger));
      await assert.rejects(
        migrate(it.stranger, it.trusting(it.authority)),
        /certificate verify failed/,
      );
    }
  });

  test("a service connects over TLS with a URL that was written for Prisma", async (t, it) => {
    const query = "pgbouncer=true&sslmode=verify-full&connection_limit=1&pool_timeout=20";
    const settings = { database_url: `${it.url}?${query}&application_name=prisma` };
    await it.postern.add("sweeper", settings, it.trusting(it.authority)).start();
    const secure = await it.postern.db.value(`
      SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)
      WHERE application_name = 'prisma'`);
    assert.equal(secure, true);
  });

  for (const [name, [rewrite, advice]] of Object.entries(REFUSED)) {
    test(`${name} is named, with what to write, and the password is not`, async (t, it) => {
      const database_url = rewrite(it.url);
      const messages = [
        await it.migrate(database_url).then(() => "it was accepted", String),
        await it.postern.add("relay", { database_url }).refusal(),
      ];
      for (const message of messages) {
        assert.match(message, advice);
        assert.ok(!message.includes(new URL(it.url).password), message);
      }
    });
  }
});
