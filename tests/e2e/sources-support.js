// Words for the tests of sources.

import { randomBytes } from "node:crypto";
import { createServer } from "node:net";

import {
  adoptTable,
  createSource,
  deploy,
  DIALECTS,
  NUMBERED_TABLE,
  QUICK,
  SourcesFile,
  startMysql,
  suite,
  until,
} from "../harness/index.js";
import { listen } from "../harness/sockets.js";
import { allOf } from "./history-support.js";
import { range, Site } from "./support.js";

export const TRACEPARENT = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

export const eventIds = (requests) => requests.map(({ json }) => json.event_id);

// The id of an event that was emitted at `time`.
export const idAt = (time) =>
  `evt_${(BigInt(+time) * 1000n).toString(16).padStart(14, "0")}${randomBytes(9).toString("hex")}`;

// Rows for a NUMBERED_TABLE, whose payloads are `{"n":0}`, `{"n":1}` and so on.
export const numberedRows = (count, fields, from = 0) =>
  range(count, from).map((n) => ({ type: "test.event", payload: `{"n":${n}}`, ...fields }));

// Emits such events in one transaction, and gives their ids.
export const emitNumbered = (source, count, fields) =>
  source.commit(async (session) => {
    const ids = [];
    for (const row of numberedRows(count, fields)) ids.push(await source.emit(row, session));
    return ids;
  });

export const deadLetters = ({ api }, count) =>
  until(async () => {
    const letters = await allOf(api.listDeadLetters);
    return letters.length >= count && letters;
  }, `${count} dead letters`);

// Waits until what the status says of a source satisfies `condition`.
export const statusOfSource = ({ api }, { name }, condition = () => true) =>
  until(async () => {
    const found = (await api.getStatus()).sources.find((source) => source.name === name);
    return found && condition(found) && found;
  }, `a status of ${name} with ${condition}`);

export const problemsWith = async ({ api }, { name }) =>
  (await api.getStatus()).problems.filter((problem) => problem.includes(name));

// A port at which each connection is given to `treat`. By default it is never answered.
export async function startImpostor(scope, treat = (socket) => socket.resume()) {
  const server = createServer((socket) => treat(socket.on("error", () => {})));
  const { port, sockets } = await listen(scope, server);
  return { port: String(port), sockets };
}

// Makes sources of one dialect for a site. Each is confined to the site's environment, unless its
// entry says otherwise, and no relay knows of it until it is listed.
export class Team {
  #site;
  #file;

  constructor(site, file, dialect, server) {
    this.#site = site;
    this.#file = file;
    this.dialect = dialect;
    this.server = server;
  }

  #options(entry) {
    return { server: this.server, entry: { environment: this.#site.environment, ...entry } };
  }

  // A source with Postern's own layout.
  install(entry) {
    return createSource(this.#site.t, this.dialect, this.#options(entry));
  }

  adopt({ entry, ...table } = NUMBERED_TABLE) {
    return adoptTable(this.#site.t, this.dialect, { ...table, ...this.#options(entry) });
  }

  // Has the relays drain a source for the rest of the test.
  list(source) {
    this.#file.list(source);
    this.#site.t.after(() => this.#file.remove(source));
    return source;
  }
}

// A deployment whose relays read a file of sources, which is empty so far.
export async function deployWithSources(scope, { settings, ...options } = {}) {
  const file = new SourcesFile(scope);
  const all = { ...QUICK, sources: file.path, ...settings };
  return { file, postern: await deploy(scope, { ...options, settings: all }) };
}

// Tests that share a MariaDB. Each runs once for each dialect, or for those that it names, and is
// given its scope, the dialect and the server to use.
export function inEachDialect(name, declare, { setUp, concurrency } = {}) {
  const start = async (scope) => {
    const servers = { mysql: await startMysql(scope) };
    return { servers, fixture: await setUp?.(scope) };
  };
  const declareAll = (test) =>
    declare((title, body, dialects = DIALECTS) => {
      for (const dialect of dialects) {
        test(`${dialect.title}: ${title}`, (t, { servers, fixture }) =>
          body(t, dialect, servers[dialect.name], fixture));
      }
    });
  suite(name, start, declareAll, { concurrency });
}

// Such tests that also share a deployment. Each is given a Site of its own, and a Team.
export function sharingSources(name, options, declare) {
  const inSite =
    (body) =>
    async (t, dialect, server, { postern, file }) => {
      const site = await Site.create(t, postern);
      await body(site, new Team(site, file, dialect, server));
    };
  inEachDialect(
    name,
    (test) => declare((title, body, dialects) => test(title, inSite(body), dialects)),
    { setUp: (scope) => deployWithSources(scope, options), concurrency: 10 },
  );
}

// The default environment of a deployment that the test has to itself, a Team, and their file.
export async function aloneWithSources(t, dialect, server, options) {
  const { postern, file } = await deployWithSources(t, options);
  const site = new Site(t, postern);
  return { site, file, team: new Team(site, file, dialect, server) };
}
