// The audit log, as someone who can write to the database sees it.

import { hold, mustFind } from "./rows.js";
import { TABLE_OF } from "./tables.js";

/** @typedef {Required<import("./rows.js").Target>} Target */
/** @typedef {"auditEntries" | "auditCheckpoints" | "auditAnchors"} Records */

/** For each type of column, SQL that changes a value as little as it can be changed. */
const SMALLEST_CHANGE = {
  int2: (column) => `${column} + 1`,
  int8: (column) => `${column} # 64`,
  text: (column) => `${column} || 'x'`,
  bytea: (column) => `set_bit(${column}, 0, 1 - get_bit(${column}, 0))`,
  timestamptz: (column) => `${column} + interval '1 microsecond'`,
};

const CHAIN = "environment = $1 AND scope = $2";

/**
 * @param {Target} target
 * @param {Records} records
 * @returns {Promise<{name: string, type: string}[]>} Every field that is stored for each of them.
 */
export async function storedAuditFields({ db }, records) {
  const { rows } = await db.query(
    `SELECT column_name AS name, udt_name AS type FROM information_schema.columns
     WHERE table_schema = 'postern' AND table_name = $1`,
    [TABLE_OF[records]],
  );
  return rows;
}

/**
 * @param {Target} target
 * @param {Records | "auditFaults" | "unchainedEntries"} records
 * @returns {Promise<number>} How many of them its environment has.
 */
export const countAuditRecords = ({ db, environment }, records) =>
  db.count(`postern.${TABLE_OF[records]} WHERE environment = $1`, [environment]);

/**
 * @param {Target} target
 * @param {string} id As in an exported entry's `actor_key`.
 * @returns {Promise<boolean>} Whether that key to a subject's personal fields is stored.
 */
export const hasSubjectKey = async ({ db }, id) =>
  (await db.count("postern.audit_subjects WHERE id = $1", [id])) > 0;

/**
 * Gives a role the right that postern.audit() needs.
 *
 * @param {Target} target
 * @param {string} role
 */
export const grantAppending = ({ db }, role) =>
  db.query(`GRANT INSERT ON postern.audit_outbox TO ${role}`);

/**
 * Writes an entry as postern.audit() does, but without its checks.
 *
 * @param {Target} target
 * @param {Record<string, unknown>} fields
 */
export function writeUnchecked({ db, environment }, fields) {
  const row = { environment, ...fields };
  const values = Object.keys(row).map((_, i) => `$${i + 1}`);
  const sql = `INSERT INTO postern.audit_outbox (${Object.keys(row)}) VALUES (${values})`;
  return db.query(sql, Object.values(row));
}

/**
 * @param {Target} target
 * @param {string} interval How long the entries that wait to be chained seem to have waited.
 */
export const ageUnchained = ({ db }, interval) =>
  mustFind(
    db.query("UPDATE postern.audit_outbox SET written_at = now() - $1::interval", [interval]),
  );

/** Tampers with one chain. Each method throws if it finds nothing to change. */
export class StoredChain {
  #db;
  #name;

  /**
   * @param {Target} target
   * @param {string} scope
   */
  constructor({ db, environment }, scope) {
    this.#db = db;
    this.#name = [environment, scope];
  }

  /** The chain's name is bound to $1 and $2, and `params` follow it. */
  #run(sql, ...params) {
    return mustFind(this.#db.query(sql, [...this.#name, ...params]));
  }

  #update(table, sequence, assignments, ...params) {
    const sql = `UPDATE postern.${table} SET ${assignments} WHERE ${CHAIN} AND sequence = $3`;
    return this.#run(sql, sequence, ...params);
  }

  /**
   * @param {number} sequence
   * @param {Record<string, unknown>} fields New values, under the names that an export gives them.
   */
  changeEntry(sequence, fields) {
    const assignments = Object.keys(fields).map((name, i) => `${name} = $${i + 4}`);
    return this.#update("audit_logs", sequence, assignments.join(), ...Object.values(fields));
  }

  /**
   * Changes one field of an entry or a checkpoint as little as it can be changed.
   *
   * @param {Records} records
   * @param {number} sequence
   * @param {{name: string, type: string}} field From `storedAuditFields`.
   */
  nudge(records, sequence, { name, type }) {
    return this.#update(TABLE_OF[records], sequence, `${name} = ${SMALLEST_CHANGE[type](name)}`);
  }

  /** Moves the first letter of an entry's action to the end of its actor. */
  shiftLetter(sequence) {
    const assignments = "actor = actor || left(action, 1), action = substr(action, 2)";
    return this.#update("audit_logs", sequence, assignments);
  }

  /** Moves the time at which an entry occurred to the same date before Christ. */
  flipEra(sequence) {
    const assignment = "occurred_at = (occurred_at::text || ' BC')::timestamptz";
    return this.#update("audit_logs", sequence, assignment);
  }

  linkToItself(sequence) {
    return this.#update("audit_logs", sequence, "previous_hash = hash");
  }

  copyEntry(sequence, to) {
    return this.#run(
      `INSERT INTO postern.audit_logs
       SELECT (jsonb_populate_record(entry, jsonb_build_object('sequence', $4::bigint))).*
       FROM postern.audit_logs entry WHERE ${CHAIN} AND sequence = $3`,
      sequence,
      to,
    );
  }

  deleteEntry(sequence) {
    return this.#run(`DELETE FROM postern.audit_logs WHERE ${CHAIN} AND sequence = $3`, sequence);
  }

  deleteEntriesAfter(sequence) {
    return this.#run(`DELETE FROM postern.audit_logs WHERE ${CHAIN} AND sequence > $3`, sequence);
  }

  deleteCheckpointsAfter(sequence) {
    const sql = `DELETE FROM postern.audit_checkpoints WHERE ${CHAIN} AND sequence > $3`;
    return this.#run(sql, sequence);
  }

  deleteEntriesThrough(sequence) {
    return this.#run(`DELETE FROM postern.audit_logs WHERE ${CHAIN} AND sequence <= $3`, sequence);
  }

  deleteAnchor() {
    return this.#run(`DELETE FROM postern.audit_anchors WHERE ${CHAIN}`);
  }

  /** Stores a copy of a checkpoint, with its signature, as the chain's anchor. */
  anchorWithCheckpoint(sequence) {
    const columns = "environment, scope, sequence, signed_at, version, hash, key_id, signature";
    return this.#run(
      `INSERT INTO postern.audit_anchors (${columns})
       SELECT ${columns} FROM postern.audit_checkpoints WHERE ${CHAIN} AND sequence = $3`,
      sequence,
    );
  }

  /** Keeps an entry from being deleted until the test ends the transaction that this returns. */
  holdEntry(sequence) {
    const sql = `SELECT FROM postern.audit_logs WHERE ${CHAIN} AND sequence = $3 FOR UPDATE`;
    return hold(this.#db, sql, [...this.#name, sequence]);
  }

  emptySignature(sequence) {
    return this.#update("audit_checkpoints", sequence, "signature = ''");
  }

  /** Gives a checkpoint the hash that its entry has now, and leaves its signature. */
  mendCheckpoint(sequence) {
    const hash = `(SELECT hash FROM postern.audit_logs WHERE ${CHAIN} AND sequence = $3)`;
    return this.#update("audit_checkpoints", sequence, `hash = ${hash}`);
  }

  /** Deletes the record of which entry is the last. */
  forgetHead() {
    return this.#run(`DELETE FROM postern.audit_chains WHERE ${CHAIN}`);
  }

  /** Records the last entry that is left as the head. */
  mendHead() {
    return this.#run(
      `UPDATE postern.audit_chains SET (sequence, hash) =
         (SELECT sequence, hash FROM postern.audit_logs WHERE ${CHAIN} ORDER BY sequence DESC LIMIT 1)
       WHERE ${CHAIN}`,
    );
  }

  /** Takes the lock that an append holds. */
  holdAppendLock() {
    return hold(this.#db, `SELECT FROM postern.audit_chains WHERE ${CHAIN} FOR UPDATE`, this.#name);
  }

  /**
   * Makes the next checkpoint wait after it has read the chain, at a fault that it must clear.
   *
   * @returns {Promise<import("pg").Client>} A transaction. It goes on when the test ends that.
   */
  async holdUpCheckpoint() {
    await this.#run(
      "INSERT INTO postern.audit_faults (environment, scope, fault) VALUES ($1, $2, '\\x0801')",
    );
    return hold(this.#db, `SELECT FROM postern.audit_faults WHERE ${CHAIN} FOR UPDATE`, this.#name);
  }
}
