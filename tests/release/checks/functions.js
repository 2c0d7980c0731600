// The released SQL functions keep their signatures and their grants, and hosts' calls still work.

import { missing } from "../support/compare.js";

const FUNCTIONS = `
  SELECT format('%s(%s) returns %s; security %s; executable by %s',
    proname, pg_get_function_arguments(oid), pg_get_function_result(oid),
    CASE WHEN prosecdef THEN 'definer' ELSE 'invoker' END,
    CASE WHEN has_function_privilege('public', oid, 'EXECUTE') THEN 'everyone'
         WHEN has_function_privilege($1, oid, 'EXECUTE') THEN 'hosts'
         ELSE 'its owner' END) AS line
  FROM pg_proc WHERE pronamespace = 'postern'::regnamespace`;

/** Makes a role that has the one grant which the docs tell a host to give. */
export async function createHost(db) {
  const host = await db.createRole();
  await db.query(`GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA postern TO ${host.name}`);
  return host;
}

/** @returns {Promise<string[]>} */
export async function describeFunctions(db, host) {
  return (await db.query(FUNCTIONS, [host.name])).rows.map(({ line }) => line).sort();
}

/**
 * @param {import("../support/releases.js").Release} release
 * @param {import("../../harness/database.js").Database} db
 * @param {{name: string, url: string}} host To test a grant, make it before the migration.
 */
export async function checkFunctions(release, db, host) {
  const breaks = missing(release.lines("functions.txt"), await describeFunctions(db, host));
  const session = await db.connect(host.url);
  for (const call of release.lines("host-calls.sql")) {
    try {
      const { rows } = await session.query({ text: call, rowMode: "array" });
      if (rows[0][0] !== true) breaks.push(`${call} is not true`);
    } catch (error) {
      breaks.push(`${call} fails: ${error.message}`);
    }
  }
  return breaks;
}
