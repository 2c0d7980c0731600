// The cases in this folder run against every SDK, through the driver in its `conformance` folder.
// scripts/check-sdks builds those. A driver takes a command as its argument, and JSON as its input:
//
//   transact  {library, url, schema, transactions: [{steps, commit}]}
//             A step is {emit: event}, {emitted: true} or {reset: true}. It prints an outcome for
//             each transaction, whose result has one value for each step.
//   call      {attempts, timeout_ms, calls: [{method, request, event, events, tenants, pages, take}]}
//             It prints an outcome for each call. Messages are in protobuf's JSON.
//   verify    {secret, requests: [{body, headers}]}. It prints an outcome for each request.
//   listen    {endpoint_id, handler_url, concurrency, lease_ms}. Until SIGTERM, it posts each
//             delivery to the URL, then returns for 200, rejects for 410, and otherwise fails.
//
// An outcome is {result} or {error: {code, message}}. An event has the names of emit()'s arguments.
// Its tenant may be {uuid}, and without a payload it gets NATIVE_PAYLOAD as the language's own value.

import { fileURLToPath } from "node:url";

import { Process, run } from "../harness/index.js";

/** @param {string} path From the repository's root. */
export const source = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const PYTHON = source("build/sdks/venv/bin/python");

export const NATIVE_PAYLOAD = '{"z":9007199254740993,"a":["<é>",null]}';

class Sdk {
  /**
   * @param {object} facts
   * @param {string} facts.name
   * @param {string[]} facts.driver
   * @param {string[]} facts.libraries Those for PostgreSQL, in whose transactions it emits.
   * @param {string[]} facts.pools What it must refuse as it runs. Go's compiler does that.
   * @param {string} [facts.mysql] Its library for MySQL.
   * @param {string[]} [facts.fixtureTests] Runs two tests that use its test kit's fixture.
   * @param {boolean} [facts.interrupts] Whether it tells a handler that its lease is lost.
   */
  constructor(facts) {
    Object.assign(this, facts);
  }

  /** Runs a command to its end, and returns what it printed. */
  async ask(command, input, env) {
    const [program, ...args] = [...this.driver, command];
    return JSON.parse((await run(program, args, { input: JSON.stringify(input), env })).stdout);
  }

  /** Starts a command that goes on until it is stopped. */
  start(scope, command, input, env) {
    const [program, ...args] = [...this.driver, command];
    const child = new Process(program, args, { input: JSON.stringify(input), env });
    scope.after(() => child.kill());
    scope.onFailure(() => child.tail());
    return child;
  }
}

const pythonDriver = [PYTHON, source("sdk/python/conformance/driver.py")];

export const SDKS = [
  new Sdk({
    name: "Python",
    driver: pythonDriver,
    libraries: ["psycopg", "sqlalchemy-connection", "sqlalchemy-session", "django"],
    pools: ["sqlalchemy-engine"],
    mysql: "pymysql",
    fixtureTests: [
      ...[PYTHON, "-m", "pytest", "-p", "no:cacheprovider"],
      source("sdk/python/conformance/test_fixture.py"),
    ],
  }),
  new Sdk({
    name: "Python with asyncio",
    driver: [...pythonDriver, "--asyncio"],
    libraries: ["psycopg", "asyncpg", "sqlalchemy-connection", "sqlalchemy-session"],
    pools: ["asyncpg-pool"],
  }),
  new Sdk({
    name: "TypeScript",
    driver: [process.execPath, source("sdk/typescript/conformance/dist/driver.js")],
    libraries: ["pg", "postgres", "knex", "drizzle-pg", "drizzle-postgres"],
    pools: ["pg-pool", "postgres-pool", "knex-pool", "drizzle-pool", "mysql2-pool"],
    mysql: "mysql2",
    fixtureTests: [process.execPath, source("sdk/typescript/conformance/dist/fixture.test.js")],
    interrupts: true,
  }),
  new Sdk({
    name: "Go",
    driver: [source("build/sdks/go/conformance")],
    libraries: ["pgx", "sql-pgx", "sql-pq"],
    pools: [],
    mysql: "mysql",
    fixtureTests: [source("build/sdks/go/conformance.test"), "-test.v"],
    interrupts: true,
  }),
];

/** The results of outcomes that must all have succeeded. */
export const results = (outcomes) =>
  outcomes.map(({ result, error }) => {
    if (error) throw new Error(`${error.code ?? "error"}: ${error.message}`);
    return result;
  });
