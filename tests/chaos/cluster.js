import {
  connect,
  createDatabase,
  deploy,
  QUICK,
  ROLES,
  SourcesFile,
  startLink,
  startPostgres,
} from "../harness/index.js";
import { BROKERS } from "./brokers.js";
import { startSourceServers } from "./sources.js";

export const REQUEST_TIMEOUT_MS = 2000;
export const LEASE_MS = 4000;

/** Windows short enough for a fault to outlast, and limits high enough that nothing is given up. */
const SETTINGS = {
  ...QUICK,
  request_timeout: `${REQUEST_TIMEOUT_MS}ms`,
  stranded_after: `${LEASE_MS}ms`,
  reclaim_after: "2s",
  database_timeout: "2s",
  breaker_cooldown: "300ms",
  max_in_flight: 16,
  max_attempts: 10_000,
};

/**
 * @typedef {object} Cluster
 * @property {import("../harness/postgres.js").Postgres} postgres
 * @property {import("../harness/deployment.js").Deployment} postern
 * @property {Record<string, import("./sources.js").SourceServer>} sourceServers By dialect.
 * @property {import("../harness/source.js").Source[]} sources
 * @property {import("./brokers.js").Broker} [broker]
 * @property {string} hostUrl The database, as the host application reaches it.
 * @property {import("../harness/grpc.js").Client} consumer The dispatchers, as its listeners do.
 * @property {Record<"database" | "dispatcher", import("../harness/link.js").Link[]>} links
 */

/**
 * Two replicas of each service on a private PostgreSQL. Each replica number has a link of its own
 * to the database, as if it were a machine, and each dispatcher is behind a link. Each dialect of
 * source has a server of its own.
 *
 * @param {import("../harness/scope.js").Scope} scope
 * @param {string} [broker] One of BROKERS, to start as well.
 * @returns {Promise<Cluster>}
 */
export async function startCluster(scope, broker) {
  const postgres = await startPostgres(scope);
  const db = await createDatabase(scope, postgres);
  const none = Object.fromEntries(ROLES.map((role) => [role, 0]));
  const sourceServers = await startSourceServers(scope);
  const sources = Object.values(sourceServers).flatMap((it) => it.sources);
  const settings = { ...SETTINGS, sources: new SourcesFile(scope, ...sources).path };
  const postern = await deploy(scope, { db, settings, replicas: none });

  const linkTo = (url) => startLink(scope, new URL(url).port);
  const database = [await linkTo(db.url), await linkTo(db.url)];
  const startPair = (role, overrides) =>
    Promise.all(
      database.map((link) => {
        const database_url = role === "sender" ? undefined : link.through(db.url);
        return postern.add(role, { database_url, ...overrides }).start();
      }),
    );

  const dispatchers = await startPair("dispatcher");
  const dispatcher = await Promise.all(dispatchers.map((it) => linkTo(`grpc://${it.address}`)));
  const dispatcher_address = `ipv4:${dispatcher.map(({ address }) => address)}`;
  for (const roles of [["relay", "sender", "sweeper"], ["admin"]]) {
    await Promise.all(roles.map((role) => startPair(role, { dispatcher_address })));
  }
  postern.api = postern.client(postern.key);
  return {
    postgres,
    postern,
    sourceServers,
    sources,
    broker: broker && (await BROKERS[broker](scope)),
    hostUrl: database[0].through(db.url),
    consumer: connect(scope, dispatcher_address, postern.key, (name) => /Consumer/.test(name)),
    links: { database, dispatcher },
  };
}
