import { Delivery_State } from "@api/delivery";
import type { Endpoint } from "@api/endpoint";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

import { endpointName } from "../kinds";
import { endpoints } from "../lib/api";
import { describe } from "../lib/errors";
import { count, plural } from "../lib/format";
import { type Params, period, SPANS } from "../lib/params";
import { refreshAll } from "../lib/query";
import { closeDialog, Dialog, openDialog } from "../ui/dialog";
import { Check } from "../ui/fields";
import { Fact, Facts, Notice } from "../ui/parts";
import { DELIVERY_STATES, isBlocked } from "./looks";
import { replay, type ReplayRequest, UNSTARTED } from "./replay-job";

const { EXHAUSTED, FAILED, DELIVERED } = Delivery_State;

const CHOICES = [
  { state: EXHAUSTED, label: "Exhausted", hint: "No more attempts were planned." },
  { state: FAILED, label: "Failed", hint: "They are waiting for their next attempt." },
  { state: DELIVERED, label: "Delivered", hint: "The receiver gets them a second time." },
];

const deliveryCount = (value: number) => plural(value, "delivery", "deliveries");

function Skipped({ skipped }: { skipped: number }) {
  if (!skipped) return null;
  return <p class="muted">{count(skipped)} cannot go again: the event is expired or erased.</p>;
}

interface RunProps {
  request: ReplayRequest;
  /** Unknown if the count had not finished. */
  total?: number;
  /** An endpoint whose health to reset first. */
  reset?: string;
}

function RunDialog({ request, total, reset }: RunProps) {
  const [progress, setProgress] = useState(UNSTARTED);
  const [halt, setHalt] = useState<{ error?: unknown }>();
  const [round, setRound] = useState(0);
  const reached = useRef(progress);
  reached.current = progress;
  const stopper = useRef<AbortController>();

  useEffect(() => {
    const control = (stopper.current = new AbortController());
    const run = async () => {
      if (reset && reached.current === UNSTARTED)
        await endpoints.resetEndpointHealth({ id: reset });
      await replay(request, reached.current, control.signal, setProgress);
    };
    void run()
      .then(
        () => setHalt({}),
        (error: unknown) => setHalt({ error }),
      )
      .then(refreshAll);
    return () => control.abort();
  }, [request, reset, round]);

  const { replayed, finished } = progress;
  const share = finished ? 1 : total && Math.min(replayed / total, 1);
  const carryOn = () => {
    setHalt(undefined);
    setRound(round + 1);
  };
  return (
    <Dialog title={finished ? "Replay finished" : halt ? "Replay stopped" : "Replaying"}>
      <div class="fields">
        {share === undefined ? !halt && <progress /> : <progress value={share} />}
        <p role="status">
          {deliveryCount(replayed)} queued again{total && !finished ? `, of ${count(total)}` : ""}.
        </p>
        {reset && finished && <p>The endpoint's health was reset, which released what it held.</p>}
        <Skipped skipped={progress.skipped} />
        {progress.blocked > 0 && (
          <p class="muted">
            {count(progress.blocked)} will wait: the endpoint cannot be sent to now.
          </p>
        )}
        {!halt && !finished && <p class="muted">Closing this stops the replay where it is.</p>}
      </div>
      <footer>
        {!!halt?.error && <Notice tone="bad">{describe(halt.error)}</Notice>}
        {halt && !finished && <button onClick={carryOn}>Continue</button>}
        <button onClick={halt || finished ? closeDialog : () => stopper.current?.abort()}>
          {halt || finished ? "Close" : "Stop"}
        </button>
      </footer>
    </Dialog>
  );
}

function describePeriod({ since, until }: Params): string {
  const moment = (text: string) => new Date(text).toLocaleString();
  const from = since && (SPANS.get(since)?.label ?? `From ${moment(since)}`);
  return [from, until && `until ${moment(until)}`].filter(Boolean).join(" ") || "Any time";
}

function selection(
  filters: Params,
  endpointId: string | undefined,
  states: Delivery_State[],
  skipDiscarded: boolean,
) {
  const { tenant, type } = filters;
  return { endpointId, tenant, type, states, skipDiscarded, ...period(filters) };
}

/** Counts what the filters select, and then replays it. */
export function ReplayDialog({ filters, endpoint }: { filters: Params; endpoint?: Endpoint }) {
  const filtered = [EXHAUSTED, FAILED].filter(
    (state) => DELIVERY_STATES.get(state)?.label.toLowerCase() === filters.state,
  );
  const [states, setStates] = useState(filtered.length > 0 ? filtered : [EXHAUSTED, FAILED]);
  const [reset, setReset] = useState(!!endpoint && isBlocked(endpoint));
  const [skipDiscarded, setSkipDiscarded] = useState(true);
  const [found, setFound] = useState(UNSTARTED);
  const [problem, setProblem] = useState("");
  const endpointId = endpoint?.id;

  useLayoutEffect(() => {
    const control = new AbortController();
    const { signal } = control;
    // The server would read an empty list as "exhausted".
    setFound({ ...UNSTARTED, finished: states.length === 0 });
    setProblem("");
    const dryRun = async () => {
      const request = { ...selection(filters, endpointId, states, skipDiscarded), dryRun: true };
      await replay(request, UNSTARTED, signal, (step) => signal.aborted || setFound(step));
    };
    if (states.length > 0) {
      dryRun().catch((error: unknown) => signal.aborted || setProblem(describe(error)));
    }
    return () => control.abort();
  }, [filters, endpointId, states, skipDiscarded]);

  const start = () =>
    openDialog(
      <RunDialog
        request={selection(filters, endpointId, states, skipDiscarded)}
        total={found.finished ? found.replayed : undefined}
        reset={reset ? endpointId : undefined}
      />,
    );
  const toggle = (state: Delivery_State, on: boolean) =>
    setStates(on ? [...states, state] : states.filter((other) => other !== state));

  return (
    <Dialog title="Replay deliveries">
      <div class="fields">
        <Facts>
          <Fact name="Endpoint">{endpoint ? endpointName(endpoint) : "All"}</Fact>
          <Fact name="Tenant">{filters.tenant}</Fact>
          <Fact name="Type">{filters.type ?? "Any"}</Fact>
          <Fact name="Period">{describePeriod(filters)}</Fact>
        </Facts>
        <fieldset>
          <legend>Send again those that are</legend>
          {CHOICES.map(({ state, ...text }) => (
            <Check
              key={state}
              {...text}
              checked={states.includes(state)}
              onChange={(event) => toggle(state, event.currentTarget.checked)}
            />
          ))}
        </fieldset>
        {(found.discarded > 0 || !skipDiscarded) && (
          <Check
            label="Also those that were discarded"
            hint="An operator chose not to send them."
            checked={!skipDiscarded}
            onChange={(event) => setSkipDiscarded(!event.currentTarget.checked)}
          />
        )}
        {endpoint && isBlocked(endpoint) && (
          <Check
            label="Reset the endpoint's health first"
            hint="That releases the deliveries that it holds."
            checked={reset}
            onChange={(event) => setReset(event.currentTarget.checked)}
          />
        )}
        <p role="status">
          <strong>{deliveryCount(found.replayed)}</strong>
          {found.finished ? ` to replay${reset ? ", besides those held" : ""}.` : " found so far…"}
        </p>
        <Skipped skipped={found.skipped} />
      </div>
      <footer>
        {problem && <Notice tone="bad">{problem}</Notice>}
        <button onClick={closeDialog}>Cancel</button>
        <button class="primary" disabled={found.replayed === 0 && !reset} onClick={start}>
          Replay
        </button>
      </footer>
    </Dialog>
  );
}
