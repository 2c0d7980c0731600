import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { isLasting } from "./errors";
import { Store } from "./store";

export interface Call {
  signal: AbortSignal;
}

export interface Query<T> {
  /** The latest answer. It outlives a failure that may pass. */
  data?: T;
  /** When that answer came, in milliseconds since the epoch. */
  at?: number;
  error?: unknown;
}

/** Whether queries refresh by themselves. */
export const live = new Store(true);

/** The queries that are showing an old answer. */
export const stale = new Store<ReadonlyMap<object, Query<unknown>>>(new Map());

const refreshes = new Store(0);
let stillUntil = 0;

/** Reloads every query on the page, as after a change. */
export function refreshAll(): void {
  refreshes.set(refreshes.value + 1);
}

/** Puts off refreshes for a moment, so that rows do not move from under a pointer. */
export function holdStill(): void {
  stillUntil = performance.now() + 1500;
}

function markStale(query: object, old?: Query<unknown>): void {
  if (!old && !stale.value.has(query)) return;
  const next = new Map(stale.value);
  if (old) next.set(query, old);
  else next.delete(query);
  stale.set(next);
}

/** Loads now, and then again and again. Returns what stops it. */
function poll<T>(load: (call: Call) => Promise<T>, every: number, show: (q: Query<T>) => void) {
  const self = {};
  let last: Query<T> = {};
  let running: AbortController | undefined;
  let timer: number | undefined;

  const stop = () => {
    running?.abort();
    clearTimeout(timer);
  };
  const whenWanted = () => {
    if (live.value && !document.hidden && performance.now() > stillUntil) void run();
    else timer = setTimeout(whenWanted, 250);
  };
  const run = async () => {
    stop();
    const { signal } = (running = new AbortController());
    const began = performance.now();
    const result: Query<T> = await load({ signal }).then(
      (answer) => ({ data: answer, at: Date.now() }),
      (error: unknown) => (isLasting(error) ? { error } : { ...last, error }),
    );
    if (signal.aborted) return;
    last = result;
    show(result);
    markStale(self, result.error && result.data !== undefined ? result : undefined);
    if (isLasting(result.error) || (every === Infinity && !result.error)) return;
    // A slow search is repeated less often, so an open tab cannot keep the database busy.
    const rest = Math.min(5 * (performance.now() - began), 30_000);
    timer = setTimeout(whenWanted, Math.max(result.error ? Math.min(every, 4000) : every, rest));
  };

  void run();
  const unsubscribe = refreshes.subscribe(() => void run());
  return () => {
    stop();
    unsubscribe();
    markStale(self);
  };
}

/**
 * Keeps the answer of `load` fresh while the tab is visible. It starts afresh when `key` changes,
 * which must be JSON and hold all that `load` depends on. `every` is in milliseconds.
 */
export function useQuery<T>(
  key: unknown,
  load: (call: Call) => Promise<T>,
  every = 2000,
): Query<T> {
  const id = JSON.stringify(key);
  const [shown, setShown] = useState<Query<T> & { id?: string }>({});
  const latest = useRef(load);
  latest.current = load;
  useLayoutEffect(() => {
    const show = (result: Query<T>) => setShown({ id, ...result });
    return poll((call) => latest.current(call), every, show);
  }, [id, every]);
  return shown.id === id ? shown : {};
}
