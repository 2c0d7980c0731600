// Questions about the schema as a whole.

import { firstColumn } from "./rows.js";

/** @import { Target } from "./rows.js" */

/** The table that has a row for each of these things. */
export const TABLE_OF = {
  events: "events",
  deliveries: "deliveries",
  owedDeliveries: "queue",
  failedAttempts: "attempts",
  endpoints: "endpoints",
  endpointStates: "lanes",
  sequences: "sequences",
  keys: "api_keys",
  nonces: "nonces",
  answers: "answers",
  usage: "usage",
  traffic: "traffic",
  auditEntries: "audit_logs",
  auditCheckpoints: "audit_checkpoints",
  auditFaults: "audit_faults",
  auditAnchors: "audit_anchors",
  unchainedEntries: "audit_outbox",
  formerUrls: "former_urls",
};

/** The tables that `postern prune` keeps in bounds, under the names that it reports. */
export const PRUNED_TABLES = {
  events: ["events", "search_terms"],
  deliveries: ["deliveries", "attempts"],
  usage: ["usage", "usage_totals"],
  traffic: ["traffic"],
  nonces: ["nonces"],
  endpoints: ["endpoints", "lanes", "sequences", "audit_cursors"],
  keys: ["api_keys"],
  answers: ["answers"],
};

/** Every other table, under the reason why it is not pruned. */
export const UNPRUNED_TABLES = {
  owed: ["outbox", "queue", "dead_letters", "audit_outbox"],
  small: [
    "chores",
    "holds",
    "master_keys",
    "migrations",
    "retentions",
    "sightings",
    "catalogs",
    "event_types",
    "former_urls",
    "endpoint_defaults",
    "sources",
    "notices",
  ],
  registered: ["tenants"],
  audit: [
    "audit_logs",
    "audit_chains",
    "audit_checkpoints",
    "audit_faults",
    "audit_subjects",
    "audit_anchors",
    "audit_archived_keys",
  ],
};

/**
 * @param {Target & {schema?: string}} target
 * @returns {Promise<string[]>} The tables that the database has. Throws if there are none.
 */
export async function listTables({ db, schema = "postern" }) {
  const tables = await firstColumn(
    db.query("SELECT tablename FROM pg_tables WHERE schemaname = $1 ORDER BY 1", [schema]),
  );
  if (tables.length === 0) throw new Error(`the schema ${schema} has no tables`);
  return tables;
}

/**
 * @param {Target} target
 * @param {...keyof TABLE_OF} things
 * @returns {Promise<number[]>} How many of each are stored, in all environments.
 */
export const countStored = ({ db }, ...things) =>
  Promise.all(things.map((thing) => db.count(`postern.${TABLE_OF[thing]}`)));

/**
 * @param {Target & {schema?: string}} target
 * @param {string | Buffer} content
 * @returns {Promise<string[]>} The tables in which `content` can be read, as text or as bytes.
 */
export async function tablesHolding({ db, schema = "postern" }, content) {
  const forms = [Buffer.from(content).toString("hex")];
  // When a row is written as text, the quotes and backslashes in its fields are doubled.
  if (typeof content === "string") forms.push(content.replace(/["\\]/g, "$&$&"));
  const matches = forms.map((_, i) => `strpos(t::text, $${i + 1}) > 0`).join(" OR ");
  const holding = [];
  for (const table of await listTables({ db, schema })) {
    if (await db.count(`"${schema}".${table} t WHERE ${matches}`, forms)) holding.push(table);
  }
  return holding;
}

/** The services write these as time passes, whether or not anyone calls them. */
const SELF_UPDATING_TABLES = ["chores", "retentions", "sightings", "traffic"];

/**
 * @param {Target} target
 * @returns {Promise<Record<string, string>>} A hash of each table that stays still while idle.
 */
export async function fingerprint({ db }) {
  const hashes = (await listTables({ db }))
    .filter((table) => !SELF_UPDATING_TABLES.includes(table))
    .map(
      (table) =>
        `(SELECT md5(string_agg(t::text, '' ORDER BY t::text)) FROM postern.${table} t) AS ${table}`,
    );
  return (await db.query(`SELECT ${hashes.join(", ")}`)).rows[0];
}

/**
 * Makes every transaction that stores one of these things fail as it commits.
 *
 * @param {Target} target
 * @param {keyof TABLE_OF} thing
 * @returns {Promise<() => Promise<unknown>>} Undoes that.
 */
export async function failCommitsOf({ db }, thing) {
  await db.query(`
    CREATE FUNCTION public.fail_commit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no'; END $$;
    CREATE CONSTRAINT TRIGGER fail_commit AFTER INSERT ON postern.${TABLE_OF[thing]}
      INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION public.fail_commit()`);
  return () => db.query("DROP FUNCTION public.fail_commit CASCADE");
}

/**
 * Gives a connection a temporary table with the name of each of Postern's, and other columns.
 *
 * @param {Target} target
 * @param {import("pg").Client} session
 */
export async function shadowTables(target, session) {
  for (const table of await listTables(target)) {
    await session.query(`CREATE TEMPORARY TABLE ${table} (decoy int)`);
  }
}

/**
 * @param {Target} target
 * @param {import("pg").Client} session
 * @returns {Promise<string[]>} The tables that its role may read, or delete from.
 */
export async function tablesOpenTo(target, session) {
  const INSUFFICIENT_PRIVILEGE = "42501";
  const allowed = (sql) =>
    session.query(sql).then(
      () => true,
      (error) => error.code !== INSUFFICIENT_PRIVILEGE,
    );
  const open = [];
  for (const table of await listTables(target)) {
    const name = `postern.${table}`;
    if ((await allowed(`TABLE ${name}`)) || (await allowed(`DELETE FROM ${name}`)))
      open.push(table);
  }
  return open;
}
