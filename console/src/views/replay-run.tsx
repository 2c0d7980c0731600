import { endpoints } from "../lib/api";
import { count, plural } from "../lib/format";
import { useSteps } from "../lib/steps";
import { StepsDialog } from "../ui/steps-dialog";
import { Blockers, blockerText } from "./blocker";
import { useEndpoint } from "./delivery-endpoint";
import { type Progress, type ReplayRequest, replayStep, UNSTARTED } from "./replay-job";

const TITLES = { running: "Replaying", stopped: "Replay stopped", finished: "Replay finished" };

export const deliveryCount = (value: number) => plural(value, "delivery", "deliveries");

export function Skipped({ progress: { skipped } }: { progress: Progress }) {
  if (!skipped) return null;
  return <p class="muted">{count(skipped)} cannot go again: the event is expired or erased.</p>;
}

function Waiting({ progress: { blocked, blocker } }: { progress: Progress }) {
  if (!blocker) return null;
  return (
    <p class="muted">
      {count(blocked)} will wait. For the first of them, {blockerText(blocker)}.
    </p>
  );
}

interface Props {
  request: ReplayRequest;
  /** Unknown if the count had not finished. */
  total?: number;
  /** Whether to reset the endpoint's health first. */
  reset: boolean;
}

export function RunDialog({ request, total, reset }: Props) {
  const endpoint = useEndpoint(request.endpointId);
  const steps = useSteps({ ...UNSTARTED, wasReset: false }, async (state) => {
    if (!reset || state.wasReset) return { ...state, ...(await replayStep(request, state)) };
    await endpoints.resetEndpointHealth({ id: request.endpointId });
    return { ...state, wasReset: true };
  });
  const { replayed, finished, wasReset } = steps.state;
  return (
    <StepsDialog steps={steps} titles={TITLES} share={total && Math.min(replayed / total, 1)}>
      <p role="status">
        {deliveryCount(replayed)} queued again{total && !finished ? `, of ${count(total)}` : ""}.
      </p>
      {wasReset && <p>The endpoint's health was reset.</p>}
      <Skipped progress={steps.state} />
      {!request.endpointId && <Waiting progress={steps.state} />}
      {endpoint && !steps.running && <Blockers endpoint={endpoint} />}
    </StepsDialog>
  );
}
