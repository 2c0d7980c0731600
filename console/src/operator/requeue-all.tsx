import type { DeadLetter } from "@api/dead_letter";
import { Code } from "@connectrpc/connect";

import { isCode } from "../lib/errors";
import { count, plural } from "../lib/format";
import { useSteps } from "../lib/steps";
import { FormDialog } from "../ui/dialog";
import { StepsDialog } from "../ui/steps-dialog";
import { deadLetters } from "./api";

/** It only keeps the text of a source's row that is no valid event, so it cannot be delivered. */
export const INVALID_ROW = "postern.source.invalid_row";

const TITLES = { running: "Requeuing", stopped: "Requeue stopped", finished: "Requeue finished" };

interface Progress {
  /** Listed, and yet to be requeued. */
  waiting: DeadLetter[];
  /** Undefined after the last page. */
  pageToken?: string;
  requeued: number;
  invalid: number;
  finished: boolean;
}

// The list only leads forwards, so an event that dies again at once is not requeued twice.
async function step(progress: Progress): Promise<Progress> {
  const [letter, ...waiting] = progress.waiting;
  const { pageToken, requeued, invalid } = progress;
  if (!letter) {
    if (pageToken === undefined) return { ...progress, finished: true };
    const found = await deadLetters.listDeadLetters({ pageToken, pageSize: 500 });
    return { ...progress, waiting: found.deadLetters, pageToken: found.nextPageToken || undefined };
  }
  if (letter.type === INVALID_ROW) return { ...progress, waiting, invalid: invalid + 1 };
  try {
    await deadLetters.requeueDeadLetter({ eventId: letter.eventId });
    return { ...progress, waiting, requeued: requeued + 1 };
  } catch (error) {
    // Someone else has requeued or discarded it.
    if (isCode(error, Code.NotFound)) return { ...progress, waiting };
    throw error;
  }
}

function RunDialog() {
  const first: Progress = { waiting: [], pageToken: "", requeued: 0, invalid: 0, finished: false };
  const steps = useSteps(first, step);
  const { requeued, invalid } = steps.state;
  return (
    <StepsDialog steps={steps} titles={TITLES}>
      <p role="status">{plural(requeued, "event")} went back to the outbox.</p>
      {invalid > 0 && <p class="muted">Invalid rows of sources stay: {count(invalid)}.</p>}
    </StepsDialog>
  );
}

export function RequeueAllDialog() {
  const start = () => Promise.resolve(<RunDialog />);
  return (
    <FormDialog title="Requeue all dead letters?" verb="Requeue all" submit={start}>
      <p>
        Every dead letter of this environment goes back to the outbox, oldest first. One whose cause
        is not mended will come back here.
      </p>
    </FormDialog>
  );
}
