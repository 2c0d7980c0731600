import { spawn } from "node:child_process";
import { once } from "node:events";

import { peakMemory, startCpuMeter } from "./meter.js";
import { KIB, payloadTail } from "./payload.js";

/**
 * What a run measured. Names that begin `cpu.` are microseconds a delivery, and names that begin
 * `memory.` are peak MB.
 *
 * @typedef {Record<string, number>} Figures
 */

/** The events in one transaction of a bulk emit. */
export const BATCH = 1000;

/** One run of one system, Postern or the baseline, on a database of its own. */
export class Trial {
  /** The events that `emit` has committed. */
  emitted = 0;
  #statement;

  /**
   * @param {import("./rig.js").Scope} scope
   * @param {import("./rig.js").Rig} rig
   * @param {import("../tests/harness/database.js").Database} db
   * @param {Record<string, {pid: number}>} processes The system's own, by name.
   * @param {string} statement Emits the events numbered $2 to $3, with a payloadTail in $1.
   */
  constructor(scope, rig, db, processes, statement) {
    this.scope = scope;
    this.rig = rig;
    this.db = db;
    /** The database in which events are emitted. */
    this.host = db;
    this.receiver = rig.receiver;
    this.processes = processes;
    this.#statement = statement;
  }

  /**
   * Commits events in bulk, one transaction after another.
   *
   * @param {number} count
   * @param {{batch?: number, bytes?: number}} [options]
   */
  async emit(count, { batch = BATCH, bytes = KIB } = {}) {
    const tail = payloadTail(bytes);
    for (const end = this.emitted + count; this.emitted < end;) {
      const next = Math.min(this.emitted + batch, end);
      await this.host.query(this.#statement, [tail, this.emitted, next - 1]);
      this.emitted = next;
    }
  }

  /**
   * Runs `work` under the meters.
   *
   * @param {() => Promise<unknown>} work
   * @returns {Promise<{start: number, end: number, cpu: Figures, figures: Figures}>} Times are in
   *   ms since the epoch, and `cpu` is in microseconds.
   */
  async measure(work) {
    const own = Object.entries(this.processes).map(([name, { pid }]) => [name, pid]);
    const pids = {
      postgres: this.rig.postgres.process.pid,
      ...Object.fromEntries(own),
      nginx: this.receiver.pid,
    };
    const { beside, after } = this.rig.options;
    const companion = beside && this.#shell(beside, pids, true);

    const before = this.receiver.count();
    const readCpu = startCpuMeter(pids);
    const start = Date.now();
    await work();
    const [end, cpu, requests] = [Date.now(), readCpu(), this.receiver.count() - before];

    /** @type {Figures} */
    const figures = {};
    for (const [name] of own) figures[`memory.${name}`] = peakMemory(pids[name]);
    if (requests > 0) for (const name in cpu) figures[`cpu.${name}`] = cpu[name] / requests;

    if (companion) await companion.interrupt();
    if (after) await this.#shell(after, pids, false).exited;
    return { start, end, cpu, figures };
  }

  /**
   * Measures from the first emit to the last arrival.
   *
   * @param {number} deliveries How many `emit` gives rise to. Every one must arrive.
   * @param {() => Promise<unknown>} emit
   * @returns {Promise<Figures>} `rate` is deliveries a second.
   */
  async throughput(deliveries, emit) {
    const { start, figures } = await this.measure(async () => {
      await emit();
      await this.receiver.reached(deliveries);
    });
    const last = [...(await this.receiver.all(deliveries)).values()].at(-1);
    const duplicates = this.receiver.count() - deliveries;
    return { rate: (deliveries * 1000) / (last - start), duplicates, ...figures };
  }

  /**
   * @param {string} command
   * @param {Record<string, number>} pids
   * @param {boolean} background Gives it a process group that can be interrupted, and no input.
   */
  #shell(command, pids, background) {
    const env = { ...process.env, DATABASE_URL: this.db.url };
    for (const [name, pid] of Object.entries(pids)) env[`${name.toUpperCase()}_PID`] = String(pid);
    const child = spawn("bash", ["-c", command], {
      env,
      detached: background,
      stdio: [background ? "ignore" : "inherit", "inherit", "inherit"],
    });
    const exited = once(child, "exit");
    const interrupt = () => {
      if (child.exitCode === null && !child.signalCode) process.kill(-child.pid, "SIGINT");
      return exited;
    };
    if (background) this.scope.after(interrupt);
    return { exited, interrupt };
  }
}
