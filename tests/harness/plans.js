import { createDatabase } from "./database.js";
import { startPostgres } from "./postgres.js";
import { until } from "./until.js";

const WATCHED = "watched";

// PostgreSQL indents every line of a message but the first.
const LOGGED_PLAN = new RegExp(`^${WATCHED} LOG: +duration: .* plan:\n((?:\t.*\n)+)`, "gm");

/** @returns {object[]} A plan's node, and all that are below it. */
const nodesOf = (node) => [node, ...(node.Plans ?? []).flatMap(nodesOf)];

/** With these settings, a plan says how many rows and pages each of its nodes read. */
export const COUNTING = {
  "auto_explain.log_analyze": "on",
  "auto_explain.log_buffers": "on",
  "auto_explain.log_timing": "off",
};

const pagesUnder = (node) => node["Shared Hit Blocks"] + node["Shared Read Blocks"];

// A node is charged for the subqueries that it starts, even those that the plan lists elsewhere.
// That is how every scan by ctid gets its list, and such a scan reads one page for each row.
const ownPages = (node) =>
  node["Node Type"] === "Tid Scan"
    ? node["Actual Loops"] * node["Actual Rows"]
    : (node.Plans ?? []).reduce((own, child) => own - pagesUnder(child), pagesUnder(node));

/**
 * @param {object[]} nodes Of a plan that was recorded with COUNTING.
 * @returns {{table: string, index?: string, probes: number, rows: number, pages: number}[]} Each
 *   read of a table. An index may pass over entries without counting them, which only `pages` shows.
 */
export const tableReadsIn = (nodes) =>
  nodes
    .filter((node) => node["Relation Name"] && node["Node Type"] !== "ModifyTable")
    .map((node) => ({
      table: node["Relation Name"],
      index: node["Index Name"],
      probes: node["Actual Loops"],
      rows: node["Actual Loops"] * (node["Actual Rows"] + (node["Rows Removed by Filter"] ?? 0)),
      pages: ownPages(node),
    }));

/** A database that records how it carried out the statements of chosen clients. */
export class PlanLog {
  #postgres;
  #start = 0;
  #marks = 0;

  /**
   * @param {import("./postgres.js").Postgres} postgres
   * @param {import("./database.js").Database} db
   */
  constructor(postgres, db) {
    this.#postgres = postgres;
    this.db = db;
    /** The statements of whoever connects by this URL are recorded. */
    this.watchedUrl = `${db.url}?application_name=${WATCHED}`;
  }

  /** @returns {Promise<number>} Where the log ends, once all that came before has been written. */
  async #end() {
    const mark = `plan log mark ${++this.#marks}.`;
    await this.db.query(`DO $$ BEGIN RAISE LOG '${mark}'; END $$`);
    return until(() => this.#postgres.log.indexOf(mark) + 1, "the log to be written");
  }

  /** Forgets the plans so far. */
  async clear() {
    this.#start = await this.#end();
  }

  /** @returns {Promise<{sql: string, nodes: object[]}[]>} One for each time that a statement ran. */
  async read() {
    const end = await this.#end();
    const logged = this.#postgres.log.slice(this.#start, end).matchAll(LOGGED_PLAN);
    return [...logged]
      .map(([, json]) => JSON.parse(json))
      .map((plan) => ({ sql: plan["Query Text"], nodes: nodesOf(plan.Plan) }));
  }
}

/**
 * Starts a private cluster with PostgreSQL's own auto_explain module.
 *
 * @param {import("./scope.js").Scope} scope
 * @param {Record<string, string | number>} [settings] More of PostgreSQL's.
 * @returns {Promise<PlanLog>}
 */
export async function startPlanLog(scope, settings = {}) {
  const postgres = await startPostgres(scope, {
    collectLog: true,
    settings: {
      log_line_prefix: "%a ",
      shared_preload_libraries: "auto_explain",
      "auto_explain.log_min_duration": 0,
      "auto_explain.log_format": "json",
      "auto_explain.log_nested_statements": "on",
      ...settings,
    },
  });
  return new PlanLog(postgres, await createDatabase(scope, postgres));
}
