// Reads CPU time and memory from /proc, before and after a run and never during one.

import { readdirSync, readFileSync } from "node:fs";
import { cpus } from "node:os";

/** Linux reports CPU time in hundredths of a second. */
const TICK_US = 10_000;

/**
 * @param {number | string} pid
 * @returns {{parent: number, cpu: number}} Microseconds, with those of children that have exited.
 */
function stat(pid) {
  const text = readFileSync(`/proc/${pid}/stat`, "latin1");
  const fields = text
    .slice(text.lastIndexOf(")") + 2)
    .split(" ")
    .map(Number);
  return { parent: fields[1], cpu: (fields[11] + fields[12] + fields[13] + fields[14]) * TICK_US };
}

/**
 * @param {number} pid A process whose living children count too.
 * @param {(pid: number | string) => number} [cpuOf] Reads the microseconds of a child.
 */
function familyCpu(pid, cpuOf) {
  let total = stat(pid).cpu;
  for (const other of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
    try {
      const { parent, cpu } = stat(other);
      if (parent === pid) total += cpuOf ? cpuOf(other) : cpu;
    } catch (error) {
      if (error.code !== "ENOENT" && error.code !== "ESRCH") throw error;
    }
  }
  return total;
}

/**
 * For work so light that hundredths of a second are too coarse. The scheduler counts nanoseconds.
 *
 * @param {number} pid A process whose children do the work, each on one thread, as PostgreSQL's do.
 * @returns {number} The microseconds that they have used so far.
 */
export const exactCpu = (pid) =>
  familyCpu(pid, (child) => parseInt(readFileSync(`/proc/${child}/schedstat`, "latin1")) / 1000);

/**
 * @param {Record<string, number>} pids By name.
 * @returns {() => Record<string, number>} Gives the CPU microseconds of each since this call, and
 *   of two more: `load` is this program and its clients, and `unused` is the machine's idle time.
 */
export function startCpuMeter(pids) {
  /** @returns {[string, number][]} */
  const read = () =>
    Object.entries({
      ...Object.fromEntries(Object.entries(pids).map(([name, pid]) => [name, familyCpu(pid)])),
      load: stat(process.pid).cpu,
      unused: cpus().reduce((sum, { times }) => sum + times.idle * 1000, 0),
    });
  const before = Object.fromEntries(read());
  return () => Object.fromEntries(read().map(([name, cpu]) => [name, cpu - before[name]]));
}

/**
 * @param {number} pid
 * @returns {number} The most memory that it has had resident, in MB.
 */
export function peakMemory(pid) {
  const [, kib] = readFileSync(`/proc/${pid}/status`, "latin1").match(/^VmHWM:\s*(\d+)/m);
  return (Number(kib) * 1024) / 1e6;
}
