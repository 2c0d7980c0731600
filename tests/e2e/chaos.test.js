import assert from "node:assert/strict";

import { check, describe } from "../chaos/check.js";
import { FAULT_NAMES, ROUND_MS } from "../chaos/faults.js";
import { LISTENER_ILLS } from "../chaos/listeners.js";
import { ILL_MOODS } from "../chaos/receivers.js";
import { runChaos } from "../chaos/run.js";
import { SOURCE_NAMES } from "../chaos/sources.js";
import { test } from "../harness/index.js";
import { loseDeliveries } from "../harness/storage/index.js";

const SEED = 1;

let run;
const chaos = (t) => (run ??= runChaos(t, { seed: SEED, duration: ROUND_MS }));

const broken = (history) => Object.keys(check(history));

test("every guarantee holds through crashes, freezes, cuts, failing receivers and dying listeners", async (t) => {
  const history = await chaos(t);
  assert.deepEqual(broken(history), [], describe(history));

  const happened = [
    ...history.faults.map(({ name }) => name),
    ...history.receipts.map(({ mood }) => mood),
    ...history.emissions.map(({ via, source, fate }) => `${source ?? via} ${fate}`),
  ];
  const wanted = [
    ...FAULT_NAMES,
    ...ILL_MOODS,
    ...LISTENER_ILLS,
    "sql committed",
    "sql rolled back",
    "rpc committed",
    "svix committed",
    ...SOURCE_NAMES.flatMap((name) => [`${name} committed`, `${name} rolled back`]),
  ];
  for (const each of wanted) assert.ok(happened.includes(each), `the run had no "${each}"`);
});

test("the checker fails a run in which the queue drops deliveries", async (t) => {
  const sabotage = (postern) => loseDeliveries(postern, 2);
  const history = await runChaos(t, { seed: SEED, duration: 3000, sabotage });
  assert.deepEqual(broken(history), ["delivery", "sequence", "leftovers"], describe(history));
});

// The rest forge one detail of the first run's history. That, and nothing else, must be noticed.

function forgery(name, guarantees, forge) {
  test(`the checker notices ${name}`, async (t) => {
    const history = structuredClone(await chaos(t));
    forge(history);
    assert.deepEqual(broken(history), guarantees, describe(history));
  });
}

const emissionOf = ({ emissions }, receipt) => emissions.find(({ name }) => name === receipt.event);

const triesAt = ({ receipts }, { id }) => receipts.filter((receipt) => receipt.id === id);

// An unordered delivery that was accepted at its only try, and that no fault touched.
const plain = (history) =>
  history.receipts.find(
    (it) =>
      it.endpoint === "everything" &&
      triesAt(history, it).length === 1 &&
      !history.overdue.some(({ sequence }) => sequence === it.sequence),
  );

// Has a delivery accepted again, after a lease that stayed open from `start`.
function resend(history, receipt, start) {
  history.receipts.push({ ...receipt });
  history.overdue.push({ endpoint: receipt.endpoint, sequence: receipt.sequence, start });
}

const duringCrash = ({ faults }) => faults.find(({ name }) => name === "crash PostgreSQL").start;

forgery("a committed event that never arrived", ["delivery"], (history) => {
  history.emissions.push({ name: "lost", type: "user.created", fate: "committed" });
});

forgery("a delivery that was tried and never accepted", ["delivery"], (history) => {
  delete plain(history).accepted;
});

forgery("a rolled-back event that arrived", ["rollback"], (history) => {
  const emission = emissionOf(history, plain(history));
  emission.fate = "rolled back";
  for (const names of ["audited", "drained"]) {
    history[names] = history[names].filter((name) => name !== emission.name);
  }
});

forgery("an event at another tenant's endpoint", ["routing"], (history) => {
  const receipt = history.receipts.find(({ endpoint }) => endpoint === "acme");
  emissionOf(history, receipt).tenant = "initech";
});

forgery("an event of another channel", ["routing"], (history) => {
  const receipt = history.receipts.find(({ endpoint }) => endpoint === "acme-red");
  emissionOf(history, receipt).channels = ["blue"];
});

forgery("a payload that was rewritten", ["content"], (history) => {
  plain(history).payload = "other";
});

forgery("an event id that the host was not given", ["content"], (history) => {
  plain(history).eventId = "evt_other";
});

forgery("a bad signature", ["content"], (history) => {
  plain(history).signed = false;
});

for (const field of ["id", "body"]) {
  forgery(`a duplicate with another ${field}`, ["identity"], (history) => {
    resend(history, { ...plain(history), [field]: "other" }, duringCrash(history));
  });
}

forgery("a duplicate that was never in flight for long", ["duplicates"], (history) => {
  history.receipts.push({ ...plain(history) });
});

forgery("a duplicate that was in flight when there was no fault", ["duplicates"], (history) => {
  resend(history, plain(history), 0);
});

forgery("two duplicates from one request in flight", ["duplicates"], (history) => {
  const receipt = plain(history);
  resend(history, receipt, duringCrash(history));
  history.receipts.push({ ...receipt });
});

// A delivery that a listener acknowledged at its only claim.
const pulled = (history) =>
  history.receipts.find(
    (it) =>
      it.endpoint === "all-users-pulled" && it.tenure.acked && triesAt(history, it).length === 1,
  );

// Has another listener claim a delivery, `delay` ms after the one that acknowledged it.
function reclaim(history, delay) {
  const receipt = pulled(history);
  const { start, end } = receipt.tenure;
  const tenure = { start: start + delay, end: end + delay };
  history.receipts.push({ ...receipt, accepted: undefined, tenure });
}

forgery("a delivery that died with its listener", ["delivery"], (history) => {
  delete pulled(history).accepted;
});

forgery("two listeners that held one delivery", ["leases"], (history) => reclaim(history, -1));

forgery("a claim that came after an ack", ["leases"], (history) => reclaim(history, 60_000));

forgery("an audit entry that was lost", ["audit"], ({ audited }) => audited.pop());

forgery("an audit entry that was chained twice", ["audit"], ({ audited }) =>
  audited.push(audited[0]),
);

forgery("a gap in a sequence", ["sequence"], (history) => {
  plain(history).sequence += 1e6;
});

// Has the second of two events of one key emitted first. They are of `source`, or of none.
function swap({ emissions }, source) {
  const keyed = emissions.filter(
    (it) => it.source === source && it.fate === "committed" && it.tenant === "acme" && it.key,
  );
  const second = keyed.find((it, i) => keyed.findIndex(({ key }) => key === it.key) < i);
  emissions.unshift(...emissions.splice(emissions.indexOf(second), 1));
}

forgery("two events of one key that swapped positions", ["order"], (history) => swap(history));

const rowOf = ({ emissions }, source) =>
  emissions.find((it) => it.source === source && it.fate === "committed");

forgery("a source's row that was lost", ["delivery", "sources"], (history) => {
  history.emissions.push({ ...rowOf(history, "mysql-own"), name: "lost" });
});

forgery("a source's row that became two events", ["sources"], (history) => {
  history.drained.push(rowOf(history, "postgres-adopted").name);
});

forgery("a source's rows that swapped positions", ["order"], (history) =>
  swap(history, "mysql-adopted"),
);

for (const kind of ["claimed events", "leased deliveries", "rows in sources"]) {
  forgery(`${kind} that are left over`, ["leftovers"], ({ leftovers }) => {
    leftovers[kind]++;
  });
}
