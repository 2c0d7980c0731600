import { mkdtempSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import * as runner from "node:test";

const TEST_TIMEOUT = 300_000;

/** @type {Set<Scope>} */
const open = new Set();

/** Owns what a test starts, and ends it in reverse order. */
export class Scope {
  /** @type {(() => unknown)[]} */
  #cleanups = [];
  /** @type {(() => string)[]} */
  #evidence = [];
  /** @type {Promise<void> | undefined} */
  #closed;

  constructor() {
    open.add(this);
  }

  /** @param {() => unknown} cleanup */
  after(cleanup) {
    this.#cleanups.push(cleanup);
  }

  /** @param {() => string} describe Gives text to print if the test fails. */
  onFailure(describe) {
    this.#evidence.push(describe);
  }

  /** @returns {string} A new private directory, which goes with the scope. */
  directory() {
    const path = mkdtempSync(join(tmpdir(), "postern-test-"));
    this.after(() => rmSync(path, { recursive: true, force: true, maxRetries: 5 }));
    return path;
  }

  /** @returns {string} */
  evidence() {
    return this.#evidence.map((describe) => describe()).join("\n");
  }

  /** Whether the test is over, so that what it started may be gone. */
  get ending() {
    return this.#closed !== undefined;
  }

  /** Runs every cleanup, then throws the first one's error, if any. */
  close() {
    return (this.#closed ??= this.#unwind());
  }

  async #unwind() {
    const errors = [];
    while (this.#cleanups.length > 0) {
      try {
        await this.#cleanups.pop()();
      } catch (error) {
        errors.push(error);
      }
    }
    open.delete(this);
    if (errors.length > 0) throw errors[0];
  }
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, async () => {
    for (const scope of [...open].reverse()) await scope.close().catch(console.error);
    process.exit(128 + constants.signals[signal]);
  });
}

/**
 * Runs `body` in a new scope, and prints the scope's logs if it throws.
 *
 * @template T
 * @param {(scope: Scope) => Promise<T>} body
 * @returns {Promise<T>}
 */
export async function scoped(body) {
  const scope = new Scope();
  try {
    return await body(scope);
  } catch (error) {
    console.error(scope.evidence());
    throw error;
  } finally {
    await scope.close();
  }
}

/**
 * Declares a test that has a scope of its own.
 *
 * @param {string} name
 * @param {(scope: Scope) => Promise<void>} body
 * @param {import("node:test").TestOptions} [options]
 */
export function test(name, body, options = {}) {
  runner.it(name, { timeout: TEST_TIMEOUT, ...options }, () => scoped(body));
}

/**
 * Declares tests that share a fixture and run at the same time, so each keeps to its own tenant.
 *
 * @template T
 * @param {string} name
 * @param {(scope: Scope) => Promise<T>} setUp Runs when the first test does.
 * @param {(test: (name: string, body: (scope: Scope, fixture: T) => Promise<void>) => void) => void} declare
 * @param {{concurrency?: number}} [options] With a concurrency of 1 they run in order instead.
 */
export function suite(name, setUp, declare, { concurrency = 6 } = {}) {
  runner.describe(name, { concurrency }, () => {
    const shared = new Scope();
    let fixture;
    runner.after(() => shared.close());
    declare((title, body) =>
      test(title, async (scope) => {
        scope.onFailure(() => shared.evidence());
        await body(scope, await (fixture ??= setUp(shared)));
      }),
    );
  });
}
