import { Delivery_State } from "@api/delivery";
import { useLayoutEffect, useState } from "preact/hooks";

import { describe } from "../lib/errors";
import { type Params, period, SPANS } from "../lib/params";
import { ownKey } from "../lib/session";
import { closeDialog, Dialog, openDialog } from "../ui/dialog";
import { Check } from "../ui/fields";
import { Fact, Facts, Notice } from "../ui/parts";
import { useEndpoint } from "./delivery-endpoint";
import { EndpointName } from "./endpoint-name";
import { DELIVERY_STATES, isBlocked } from "./looks";
import { replayStep, UNSTARTED } from "./replay-job";
import { deliveryCount, RunDialog, Skipped } from "./replay-run";

const { EXHAUSTED, FAILED, DELIVERED } = Delivery_State;

const CHOICES = [
  { state: EXHAUSTED, label: "Exhausted", hint: "No more attempts were planned." },
  { state: FAILED, label: "Failed", hint: "They are waiting for their next attempt." },
  { state: DELIVERED, label: "Delivered", hint: "The receiver gets them a second time." },
];

function describePeriod({ since, until }: Params): string {
  const moment = (text: string) => new Date(text).toLocaleString();
  const from = since && (SPANS.get(since)?.label ?? `From ${moment(since)}`);
  return [from, until && `until ${moment(until)}`].filter(Boolean).join(" ") || "Any time";
}

function selection(filters: Params, states: Delivery_State[], skipDiscarded: boolean) {
  const { endpoint: endpointId, tenant, type } = filters;
  return { endpointId, tenant, type, states, skipDiscarded, ...period(filters) };
}

/** Counts what the filters select, and then replays it. */
export function ReplayDialog({ filters }: { filters: Params }) {
  const endpoint = useEndpoint(filters.endpoint);
  const filtered = [EXHAUSTED, FAILED].filter(
    (state) => DELIVERY_STATES.get(state)?.label.toLowerCase() === filters.state,
  );
  const [states, setStates] = useState(filtered.length > 0 ? filtered : [EXHAUSTED, FAILED]);
  const [wantsReset, setWantsReset] = useState(true);
  const [transformAgain, setTransformAgain] = useState(false);
  const [skipDiscarded, setSkipDiscarded] = useState(true);
  const [found, setFound] = useState(UNSTARTED);
  const [problem, setProblem] = useState("");
  const blocked = !!endpoint && isBlocked(endpoint);
  const reset = blocked && wantsReset;
  const mayTransform = filters.endpoint ? !!endpoint?.transformation : !ownKey().portal;

  useLayoutEffect(() => {
    const control = new AbortController();
    const { signal } = control;
    // The server would read an empty list as "exhausted".
    setFound({ ...UNSTARTED, finished: states.length === 0 });
    setProblem("");
    const dryRun = async () => {
      const request = { ...selection(filters, states, skipDiscarded), dryRun: true };
      for (let progress = UNSTARTED; !progress.finished && !signal.aborted;) {
        progress = await replayStep(request, progress);
        if (!signal.aborted) setFound(progress);
      }
    };
    if (states.length > 0) {
      dryRun().catch((error: unknown) => signal.aborted || setProblem(describe(error)));
    }
    return () => control.abort();
  }, [filters, states, skipDiscarded]);

  const start = () =>
    openDialog(
      <RunDialog
        request={{ ...selection(filters, states, skipDiscarded), transformAgain }}
        total={found.finished ? found.replayed : undefined}
        reset={reset}
      />,
    );
  const toggle = (state: Delivery_State, on: boolean) =>
    setStates(on ? [...states, state] : states.filter((other) => other !== state));

  return (
    <Dialog title="Replay deliveries">
      <div class="fields">
        <Facts>
          <Fact name="Endpoint">
            {filters.endpoint ? <EndpointName id={filters.endpoint} /> : "All"}
          </Fact>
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
        {mayTransform && (
          <Check
            label="Transform them again"
            hint="The endpoint's present transformation makes a new body. Otherwise the same bytes go."
            checked={transformAgain}
            onChange={(event) => setTransformAgain(event.currentTarget.checked)}
          />
        )}
        {blocked && (
          <Check
            label="Reset the endpoint's health first"
            hint="Otherwise they wait, with the deliveries that it holds already."
            checked={reset}
            onChange={(event) => setWantsReset(event.currentTarget.checked)}
          />
        )}
        <p role="status">
          <strong>{deliveryCount(found.replayed)}</strong>
          {found.finished ? ` to replay${reset ? ", besides those held" : ""}.` : " found so far…"}
        </p>
        <Skipped progress={found} />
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
