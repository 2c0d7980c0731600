// Turns a handler into a listener on a pull endpoint.

import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";

import { durationFromMs } from "@bufbuild/protobuf/wkt";

import { PosternError } from "./errors.js";
import { Calls } from "./gen/calls.js";
import type { ClaimedDelivery } from "./gen/v1.js";
import type { Transport } from "./transport.js";

/**
 * Returning acknowledges the delivery, and throwing fails it. `lost` aborts if its lease is lost,
 * after which another listener may have it.
 */
export type Handler = (delivery: ClaimedDelivery, lost: AbortSignal) => unknown;

export interface ListenOptions {
  /** Stops the listener, which first lets its handlers finish. */
  signal?: AbortSignal;
  /** The most deliveries to handle at once. Defaults to 10. */
  concurrency?: number;
  /** How long a listener that died keeps its deliveries. Defaults to a minute. */
  leaseMs?: number;
  /** Is told of trouble that the listener outlasts. Defaults to `console.warn`. */
  warn?: (message: string, cause?: unknown) => void;
}

/** Thrown by a handler for a delivery that no retry could help. It is exhausted at once. */
export class Reject extends Error {
  override name = "Reject";
}

// A claim is never abandoned, because what it leased would be charged an attempt. So its wait is
// also how long an idle listener takes to stop.
const WAIT_MS = 2000;
const CALL_TIMEOUT_MS = 10_000;
const PAUSE_MS = 1000;

export class Listener {
  readonly #once: Calls;
  readonly #retrying: Calls;
  readonly #leaseMs: number;
  readonly #warn: NonNullable<ListenOptions["warn"]>;

  constructor(
    transport: Transport,
    private readonly endpointId: string,
    private readonly handler: Handler,
    private readonly options: ListenOptions,
  ) {
    this.#once = new Calls({ ...transport, timeoutMs: CALL_TIMEOUT_MS, attempts: 1 });
    this.#retrying = new Calls({ ...transport, timeoutMs: CALL_TIMEOUT_MS });
    this.#leaseMs = options.leaseMs ?? 60_000;
    this.#warn = options.warn ?? console.warn;
  }

  /** Ends when it is stopped or a claim is refused for good, once its handlers have. */
  async run(): Promise<void> {
    const { signal, concurrency = 10 } = this.options;
    if (!(concurrency >= 1)) throw new RangeError("concurrency: must be at least 1");
    const running = new Set<Promise<unknown>>();
    try {
      while (!signal?.aborted) {
        if (running.size >= concurrency) {
          await Promise.race(running);
          continue;
        }
        const claimed = await this.#claim(concurrency - running.size);
        if (!signal?.aborted) {
          for (const delivery of claimed) {
            const task = this.#handle(delivery).finally(() => running.delete(task));
            running.add(task);
          }
        } else if (claimed.length > 0) {
          await this.#settle(this.#retrying.release({ leases: claimed.map(({ lease }) => lease) }));
        }
      }
    } finally {
      await Promise.all(running);
    }
  }

  async #claim(limit: number): Promise<ClaimedDelivery[]> {
    try {
      const { deliveries } = await this.#once.claim({
        endpointId: this.endpointId,
        limit,
        leaseLength: durationFromMs(this.#leaseMs),
        wait: durationFromMs(WAIT_MS),
      });
      return deliveries;
    } catch (error) {
      if (!(error instanceof PosternError && error.transient)) throw error;
      this.#warn("postern: could not claim, and will try again:", error.message);
      await sleep(PAUSE_MS);
      return [];
    }
  }

  async #handle(delivery: ClaimedDelivery): Promise<void> {
    const leases = [delivery.lease];
    const [done, lost] = [new AbortController(), new AbortController()];
    void this.#keep(delivery, done.signal, lost);
    let verdict;
    try {
      await this.handler(delivery, lost.signal);
      verdict = this.#retrying.ack({ leases });
    } catch (error) {
      this.#warn(`postern: ${delivery.deliveryId} failed:`, error);
      const permanent = error instanceof Reject;
      verdict = this.#retrying.fail({ leases, error: describe(error), permanent });
    }
    done.abort();
    await this.#settle(verdict);
  }

  /** Extends the lease after each third of it, so that it outlasts one failure to. */
  async #keep({ lease, deliveryId }: ClaimedDelivery, done: AbortSignal, lost: AbortController) {
    const request = { leases: [lease], leaseLength: durationFromMs(this.#leaseMs) };
    while (!done.aborted && !lost.signal.aborted) {
      try {
        await sleep(this.#leaseMs / 3, undefined, { signal: done });
        if ((await this.#once.extend(request, { signal: done })).lost.length > 0) {
          this.#warn(`postern: lost the lease of ${deliveryId}`);
          lost.abort();
        }
      } catch (error) {
        if (!done.aborted) this.#warn(`postern: could not extend ${deliveryId}'s lease:`, error);
      }
    }
  }

  async #settle(verdict: Promise<unknown>): Promise<void> {
    await verdict.catch((error: unknown) =>
      this.#warn("postern: could not end a lease, so its delivery will come again:", error),
    );
  }
}

const describe = (error: unknown) =>
  (error instanceof Error ? String(error) : inspect(error)).slice(0, 500);
