import { useEffect } from "preact/hooks";

import { describe } from "../lib/errors";
import { refreshAll } from "../lib/query";
import type { Steps } from "../lib/steps";
import { closeDialog, Dialog } from "./dialog";
import { Notice, type Parent } from "./parts";

interface Props extends Parent {
  steps: Steps<{ finished: boolean }>;
  titles: { running: string; stopped: string; finished: string };
  /** How much is done, from 0 to 1, if that is known. */
  share?: number;
}

/** Shows a change that is made in steps. It closes only when no step is under way. */
export function StepsDialog({ steps, titles, share, children }: Props) {
  const { running, error, stop, carryOn } = steps;
  const { finished } = steps.state;
  useEffect(() => void (running || refreshAll()), [running]);
  const value = finished ? 1 : share;
  return (
    <Dialog
      title={titles[finished ? "finished" : running ? "running" : "stopped"]}
      locked={running}
    >
      <div class="fields">
        {value === undefined ? running && <progress /> : <progress value={value} />}
        {children}
        {running && <p class="muted">Leaving this page stops it where it is.</p>}
      </div>
      <footer>
        {!!error && <Notice tone="bad">{describe(error)}</Notice>}
        {!running && !finished && <button onClick={carryOn}>Continue</button>}
        <button key="end" data-once onClick={running ? stop : closeDialog}>
          {running ? "Stop" : "Close"}
        </button>
      </footer>
    </Dialog>
  );
}
