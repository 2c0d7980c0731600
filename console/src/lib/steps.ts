import { useLayoutEffect, useRef, useState } from "preact/hooks";

export interface Steps<S> {
  /** What the steps so far have come to. */
  state: S;
  /** A step is under way. One that has begun always ends, so that its count is not lost. */
  running: boolean;
  /** Why the last step failed. Carrying on repeats it. */
  error?: unknown;
  stop: () => void;
  carryOn: () => void;
}

/**
 * Takes steps from `first` until the work is finished or stopped, or the component goes. It also
 * rests once `enough` is true of the state now and the state that this run began from.
 */
export function useSteps<S extends { finished: boolean }>(
  first: S,
  step: (state: S) => Promise<S>,
  enough: (now: S, began: S) => boolean = () => false,
): Steps<S> {
  const [shown, setShown] = useState<Pick<Steps<S>, "state" | "running" | "error">>({
    state: first,
    running: true,
  });
  const [round, setRound] = useState(0);
  const latest = useRef({ state: first, step, enough });
  latest.current = { state: shown.state, step, enough };
  const stopper = useRef<AbortController>();

  useLayoutEffect(() => {
    const control = (stopper.current = new AbortController());
    const { state: began, step, enough } = latest.current;
    let state = began;
    const run = async () => {
      while (!state.finished && !control.signal.aborted && !enough(state, began)) {
        setShown({ state, running: true });
        state = await step(state);
      }
    };
    run().then(
      () => setShown({ state, running: false }),
      (error: unknown) => setShown({ state, running: false, error }),
    );
    return () => control.abort();
  }, [round]);

  return {
    ...shown,
    stop: () => stopper.current?.abort(),
    carryOn: () => shown.running || setRound(round + 1),
  };
}
