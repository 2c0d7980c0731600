import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { deploy, ROLES, run } from "../tests/harness/index.js";
import { countArrivedOrOwed } from "../tests/harness/storage/index.js";
import { startLink } from "./link.js";
import { PAYLOAD, PAYLOAD_SQL } from "./payload.js";
import { Trial } from "./trial.js";

/** @typedef {import("../tests/harness/deployment.js").Deployment} Deployment */

/**
 * What an installation holds before a run.
 *
 * @typedef {object} Fixture
 * @property {string} name Runs that give the same name start from copies of one database.
 * @property {number} tenants They are named t0, t1 and so on, and take turns to emit.
 * @property {number} [each] The endpoints of each tenant. Defaults to one.
 * @property {boolean} [https]
 * @property {boolean} [slow] With `https`, the receiver takes 200 ms to answer.
 * @property {keyof typeof BULK} [by] The function that a bulk emit calls. Defaults to emit.
 * @property {(postern: Deployment, rig: import("./rig.js").Rig) => Promise<unknown>} [add]
 * @property {Record<string, string>} [own] Settings that the scenario itself needs.
 * @property {Record<string, number>} [postgres] Settings of PostgreSQL's that it needs.
 * @property {number} [roundTripUs] Puts the database that far from the services.
 * @property {Record<string, number>} [replicas] By role. Only the first of each is metered.
 */

const EMIT_LOAD = fileURLToPath(new URL("../build/bench/emit-load", import.meta.url));
const CLIENT_TIMEOUT_MS = 600_000;

/** Statements for `Trial`, by the function that they call. Each takes the SQL for a tenant. */
const BULK = {
  /** @param {string} tenant */
  emit: (tenant) => `count(postern.emit('invoice.paid', ${PAYLOAD_SQL}, tenant => ${tenant}))`,
  /** @param {string} tenant */
  emit_many: (tenant) => `cardinality(postern.emit_many('[' || string_agg(
    '{"type":"invoice.paid","tenant":"' || ${tenant} || '","payload":' || ${PAYLOAD_SQL} || '}', ',') || ']'))`,
};

/**
 * @param {string} id A delivery's.
 * @returns {number} When emit() was called for its event, in ms since the epoch.
 */
export const emittedAt = (id) => Math.floor(parseInt(id.slice(4, 18), 16) / 1000);

/**
 * @param {string} id A delivery's.
 * @returns {string} Its event's.
 */
export const eventOf = (id) => `evt_${id.slice(4, 36)}`;

/**
 * Creates endpoints through the API, several at a time.
 *
 * @param {Deployment} postern
 * @param {string} url
 * @param {number} count
 * @param {(n: number) => object} fields
 */
export async function createEndpoints(postern, url, count, fields) {
  let next = 0;
  const creator = async () => {
    while (next < count) await postern.endpoint({ url }, fields(next++));
  };
  await Promise.all(Array.from({ length: 16 }, creator));
}

/** A run of the five services. */
export class PosternTrial extends Trial {
  /**
   * @param {import("./rig.js").Scope} scope
   * @param {import("./rig.js").Rig} rig
   * @param {Deployment} postern
   * @param {number} tenants
   * @param {keyof typeof BULK} by
   */
  constructor(scope, rig, postern, tenants, by) {
    const processes = Object.fromEntries(ROLES.map((role) => [role, postern.replicas[role][0]]));
    const statement = `
      SELECT ${BULK[by](`'t' || n % ${tenants}`)}
      FROM generate_series($2::int, $3::int) n`;
    super(scope, rig, postern.db, processes, statement);
    this.postern = postern;
    this.tenants = tenants;
  }

  /**
   * @param {import("./rig.js").Scope} scope
   * @param {import("./rig.js").Rig} rig
   * @param {Fixture} fixture
   */
  static async start(scope, rig, fixture) {
    const { name, tenants, each = 1, https = false, slow, by = "emit", add, own } = fixture;
    const settings = { master_key: rig.masterKey, ...own };
    const template = await rig.template(name, async (scope, db) => {
      const replicas = { relay: 0, dispatcher: 0, sender: 0, sweeper: 0 };
      const postern = await deploy(scope, { db, settings, replicas });
      const url = rig.receiver.urls[slow ? "slow" : https ? "https" : "http"];
      await createEndpoints(postern, url, tenants * each, (n) => ({ tenant: `t${n % tenants}` }));
      await add?.(postern, rig);
    });
    const db = await rig.database(scope, template, fixture.postgres);
    const link = fixture.roundTripUs && (await startLink(scope, db.url, fixture.roundTripUs));
    const postern = await deploy(scope, {
      db,
      replicas: fixture.replicas,
      settings: {
        ...settings,
        ...(link && { database_url: link.url }),
        ...(https && { ca_bundle: rig.caBundle }),
        ...rig.options.settings,
      },
    });
    const trial = new PosternTrial(scope, rig, postern, tenants, by);
    if (link) trial.processes.link = link;
    return trial;
  }

  /**
   * Opens connections and fills caches, by delivering events that the receiver then forgets.
   *
   * @param {number} events Each must have one endpoint.
   */
  async warmUp(events) {
    await this.emit(events);
    await this.receiver.all(events);
    await this.postern.drained();
    await this.receiver.clear();
  }

  /**
   * Makes single Emit calls.
   *
   * @param {number} calls
   * @param {number} callers
   */
  async call(calls, callers) {
    const args = [this.postern.replicas.relay[0].address, calls, callers, this.tenants];
    await run(EMIT_LOAD, args.map(String), {
      env: { POSTERN_API_KEY: this.postern.key },
      input: PAYLOAD,
      timeout: CLIENT_TIMEOUT_MS,
    });
  }

  /**
   * Commits one prepared statement over and over, with pgbench.
   *
   * @param {string} statement May use :payload, and :tenant for a tenant's number.
   * @param {{each: number, clients?: number, rate?: number}} load `each` client commits that many
   *   times. With a `rate`, that many commits start each second, at random moments.
   * @returns {Promise<number>} Commits a second.
   */
  async commit(statement, { each, clients = 1, rate }) {
    const script = join(this.scope.directory(), "script.sql");
    writeFileSync(script, `\\set tenant random(0, ${this.tenants - 1})\n${statement};\n`);
    const args = [
      ...["--no-vacuum", "--protocol=prepared", `--file=${script}`, `--define=payload=${PAYLOAD}`],
      ...[`--client=${clients}`, `--transactions=${each}`, ...(rate ? [`--rate=${rate}`] : [])],
    ];
    const { stdout } = await run("pgbench", [...args, this.host.url], {
      timeout: CLIENT_TIMEOUT_MS,
    });
    return Number(stdout.match(/^tps = ([\d.]+)/m)[1]);
  }

  /**
   * Ends a run that does not wait for its backlog. Throws unless each event has arrived or is
   * still owed.
   *
   * @param {number} events
   */
  async accountFor(events) {
    await Promise.all(this.postern.services.map((service) => service.kill()));
    await this.receiver.flushed();
    const arrivals = this.receiver.arrivals();
    const found = await countArrivedOrOwed(this, [...arrivals.keys()].map(eventOf));
    if (found !== events) throw new Error(`lost events: ${found} of ${events} arrived or are owed`);
    return arrivals;
  }
}
