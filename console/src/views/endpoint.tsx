import { type Endpoint, Endpoint_Status } from "@api/endpoint";
import type { ComponentChildren, VNode } from "preact";
import { useLocation } from "wouter-preact";

import { endpointName, kindOf } from "../kinds";
import { endpoints, recovery } from "../lib/api";
import { count } from "../lib/format";
import { useQuery } from "../lib/query";
import { Action, toast } from "../ui/action";
import { Body, Copyable } from "../ui/code";
import { FormDialog, openDialog } from "../ui/dialog";
import { Loaded } from "../ui/loaded";
import { Card, Chips, Fact, Facts, Heading, Time } from "../ui/parts";
import { queued } from "./blocker";
import { DeliveryList, ReplayButton } from "./delivery-list";
import { DestinationFacts } from "./destination";
import { canManage } from "./endpoint-access";
import { EndpointBadges, typeNames } from "./endpoint-list";
import { EndpointNotices } from "./endpoint-notices";
import { filterText } from "./payload-filters";
import { RotateDialog } from "./rotate-dialog";

function DeleteDialog({ endpoint }: { endpoint: Endpoint }) {
  const [, navigate] = useLocation();
  const remove = async () => {
    await endpoints.deleteEndpoint({ id: endpoint.id });
    navigate("/endpoints", { replace: true });
    toast("Deleted.");
  };
  return (
    <FormDialog title="Delete this endpoint?" verb="Delete" dangerous submit={remove}>
      <code>{endpointName(endpoint)}</code>
      <p>Deliveries that it is still owed will not be sent. This cannot be undone.</p>
    </FormDialog>
  );
}

/** What the console and the portal each bring to the page. */
export interface EndpointParts {
  editor: (endpoint: Endpoint) => VNode;
  actions?: (endpoint: Endpoint) => ComponentChildren;
  settings?: (endpoint: Endpoint) => ComponentChildren;
  health?: (endpoint: Endpoint) => ComponentChildren;
}

interface Props {
  endpoint: Endpoint;
  parts: EndpointParts;
}

function Actions({ endpoint, parts }: Props) {
  const { id, status } = endpoint;
  const { has } = kindOf(endpoint);
  return (
    <>
      {status !== Endpoint_Status.DISABLED && has.tests && (
        <Action
          class="primary"
          run={() => recovery.sendTestEvent({ endpointId: id })}
          done={(test) => queued(test, "A test is on its way. It is listed under Deliveries.")}
        >
          Send a test
        </Action>
      )}
      {has.editor && <button onClick={() => openDialog(parts.editor(endpoint))}>Edit</button>}
      {has.secret && (
        <button onClick={() => openDialog(<RotateDialog endpoint={endpoint} />)}>
          Rotate secret
        </button>
      )}
      {status === Endpoint_Status.ACTIVE && (
        <Action run={() => endpoints.pauseEndpoint({ id })} done="Paused.">
          Pause
        </Action>
      )}
      {parts.actions?.(endpoint)}
      <button class="danger" onClick={() => openDialog(<DeleteDialog endpoint={endpoint} />)}>
        Delete
      </button>
    </>
  );
}

function Settings({ endpoint, parts }: Props) {
  const { channels, filters, headerNames, publicKey, previousSecretExpiresAt } = endpoint;
  const types = typeNames(endpoint);
  const tests = filters.map((filter) => `${filter.pointer} = ${filterText(filter)}`);
  return (
    <Card title="Settings">
      <Facts>
        <Fact name="Id">
          <Copyable value={endpoint.id} what="endpoint's id" />
        </Fact>
        <Fact name="Types">{types.length > 0 && <Chips items={types} />}</Fact>
        <Fact name="Channels">{channels.length > 0 && <Chips items={channels} />}</Fact>
        <Fact name="Filters">{tests.length > 0 && <Chips items={tests} />}</Fact>
        <Fact name="Headers">{headerNames.length > 0 && <Chips items={headerNames} />}</Fact>
        <DestinationFacts endpoint={endpoint} />
        <Fact name="Public key">{publicKey && <Copyable value={publicKey} what="key" />}</Fact>
        <Fact name="Old secret ends">
          {previousSecretExpiresAt && <Time at={previousSecretExpiresAt} exact />}
        </Fact>
        {parts.settings?.(endpoint)}
        <Fact name="Created">
          <Time at={endpoint.createdAt} exact />
        </Fact>
      </Facts>
    </Card>
  );
}

function Health({ endpoint, parts }: Props) {
  const { health } = endpoint;
  // Answers such as 429 are not counted, so a count of none would deny a run of them.
  const uncounted = health?.failingSince && !health.consecutiveFailures;
  return (
    <Card title="Health">
      <Facts>
        <Fact name="Last success">
          <Time at={health?.lastSuccessAt} />
        </Fact>
        <Fact name="Failures in a row">
          {!uncounted && count(health?.consecutiveFailures ?? 0)}
        </Fact>
        <Fact name="Failing since">
          {health?.failingSince && <Time at={health.failingSince} />}
        </Fact>
        <Fact name="Last error">{health?.lastError}</Fact>
        <Fact name="Breaker">
          {kindOf(endpoint).has.breaker && (health?.circuitOpenedAt ? "Open" : "Closed")}
        </Fact>
        <Fact name="Certificate ends">
          {health?.certificateExpiresAt && <Time at={health.certificateExpiresAt} exact />}
        </Fact>
        {parts.health?.(endpoint)}
      </Facts>
    </Card>
  );
}

export function EndpointPage({ id, parts }: { id: string; parts: EndpointParts }) {
  const query = useQuery(id, (call) => endpoints.getEndpoint({ id }, call));
  return (
    <Loaded query={query}>
      {(endpoint) => (
        <>
          <Heading
            title={endpointName(endpoint)}
            about={endpoint.description}
            back={{ href: "/endpoints", label: "Endpoints" }}
            badge={<EndpointBadges endpoint={endpoint} />}
          >
            {canManage(endpoint) && <Actions endpoint={endpoint} parts={parts} />}
          </Heading>
          <EndpointNotices endpoint={endpoint} />
          <div class="columns even">
            <Settings endpoint={endpoint} parts={parts} />
            <Health endpoint={endpoint} parts={parts} />
          </div>
          {endpoint.transformation && (
            <details class="card disclosure">
              <summary>
                <strong>Transformation</strong>
                <span class="muted">Code makes each delivery's body.</span>
              </summary>
              <Body text={endpoint.transformation} what="JavaScript" />
            </details>
          )}
          <Card title="Deliveries" aside={<ReplayButton endpoint={endpoint} />}>
            <DeliveryList endpoint={endpoint} />
          </Card>
        </>
      )}
    </Loaded>
  );
}
