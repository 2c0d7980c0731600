import {
  adoptTable,
  createSource,
  DIALECTS,
  fitValve,
  NUMBERED_TABLE,
  startLink,
} from "../harness/index.js";

/**
 * A server of another team's. The relays reach it through a link, and its hosts directly.
 *
 * @typedef {object} SourceServer
 * @property {{crash: () => Promise<void>, start: () => Promise<void>}} server
 * @property {import("../harness/link.js").Link} link
 * @property {import("../harness/source.js").Source[]} sources
 * @property {import("../harness/valve.js").Valve[]} valves
 */

const namesIn = ({ name }) => [`${name}-own`, `${name}-adopted`];

/** Each dialect has one source with Postern's own layout, and one whose rows carry no event id. */
export const SOURCE_NAMES = DIALECTS.flatMap(namesIn);

/** @returns {Promise<SourceServer>} */
async function startSourceServer(scope, dialect) {
  const server = await dialect.startServer(scope);
  const link = await startLink(scope, new URL(server.url).port);
  const sources = [
    await createSource(scope, dialect, { server }),
    await adoptTable(scope, dialect, { ...NUMBERED_TABLE, server }),
  ];
  for (const [i, { db, entry }] of sources.entries()) {
    Object.assign(entry, { name: namesIn(dialect)[i], url: link.through(entry.url) });
    await db.query("CREATE TABLE ledger (name varchar(64) PRIMARY KEY)");
  }
  return { server, link, sources, valves: await Promise.all(sources.map(fitValve)) };
}

/**
 * @param {import("../harness/scope.js").Scope} scope
 * @returns {Promise<Record<string, SourceServer>>} By dialect.
 */
export async function startSourceServers(scope) {
  const servers = {};
  for (const dialect of DIALECTS) servers[dialect.name] = await startSourceServer(scope, dialect);
  return servers;
}

/**
 * Emits an event, and writes its name in the host's own ledger.
 *
 * @param {import("../harness/source.js").Source} source
 * @param {{emission: import("./hosts.js").Emission, fields: Record<string, unknown>}} event
 * @param {{query: Function}} session
 */
export async function emitInSource(source, { emission, fields }, session) {
  if (source.entry.columns) {
    await source.insert([{ ...fields, channels: JSON.stringify(fields.channels) }], session);
  } else {
    emission.id = await source.emit(fields, session);
  }
  await session.query("INSERT INTO ledger VALUES ($1)", [emission.name]);
}

/**
 * @param {import("../harness/source.js").Source[]} sources
 * @returns {Promise<Set<string>>} The names of the events whose transactions committed there.
 */
export async function readLedgers(sources) {
  const ledgers = await Promise.all(sources.map(({ db }) => db.query("SELECT name FROM ledger")));
  return new Set(ledgers.flatMap(({ rows }) => rows.map(({ name }) => name)));
}

/**
 * @param {import("../harness/source.js").Source[]} sources
 * @returns {Promise<number>}
 */
export async function countUndrained(sources) {
  const counts = await Promise.all(sources.map((source) => source.countRows()));
  return counts.reduce((sum, count) => sum + count);
}
