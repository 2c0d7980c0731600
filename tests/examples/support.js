// scripts/check-sdks builds what these tests run.

import { readFileSync } from "node:fs";

import { deploy, Process, QUICK, run } from "../harness/index.js";
import { PYTHON, source } from "../sdk/sdks.js";

export const python = (name) => [PYTHON, source(`examples/python/${name}.py`)];
export const go = (name) => [source(`build/sdks/go/${name}`)];
const node = (name) => [process.execPath, source(`examples/node/${name}.js`)];

const flask = (app) => [PYTHON, "-m", "flask", "--app", app, "run", "--port", "0"];

/** Each language's commands. */
export const LANGUAGES = {
  Python: {
    sql: python("emit_sql"),
    rpc: python("emit_rpc"),
    receiver: flask(python("receiver")[1]),
  },
  Go: { sql: go("emit-sql"), rpc: go("emit-rpc"), receiver: go("receiver") },
  Node: { sql: node("emit-sql"), rpc: node("emit-rpc"), receiver: node("receiver") },
};

/** An installation, and a host that has only the grant and the permissions that the docs ask for. */
export async function startHost(scope) {
  const postern = await deploy(scope, { settings: QUICK });
  const { db, api } = postern;
  const role = await db.createRole();
  await db.query(readFileSync(source("examples/schema.sql"), "utf8"));
  await db.query(`
    GRANT SELECT, INSERT ON ALL TABLES IN SCHEMA public TO ${role.name};
    GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA postern TO ${role.name}`);
  const key = ["keys", "create", "--name", "host", "--permissions", "emit,consume", "--json"];
  const env = {
    ...postern.env,
    POSTERN_DATABASE_URL: role.url,
    POSTERN_API_KEY: JSON.parse((await postern.cli(key)).stdout).secret,
  };

  return {
    postern,
    /** Runs a program to its end. */
    run: ([program, ...args], options = {}) =>
      run(program, args, { ...options, env: { ...env, ...options.env } }),
    /** Starts a program that goes on until the test ends. */
    start([program, ...args], variables = {}) {
      const child = new Process(program, args, { env: { ...env, ...variables } });
      scope.after(() => child.kill());
      scope.onFailure(() => child.tail());
      return child;
    },
    pull: (types, policy) =>
      api.createEndpoint({ endpoint: { kind: "PULL", types, all_tenants: true, policy } }),
  };
}
