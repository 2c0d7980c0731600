import { type Endpoint, Endpoint_Status } from "@api/endpoint";
import type { ComponentChildren, VNode } from "preact";
import { useLocation } from "wouter-preact";

import { endpointName, kindOf } from "../kinds";
import { endpoints, recovery } from "../lib/api";
import { text } from "../lib/form";
import { count } from "../lib/format";
import { useQuery } from "../lib/query";
import { Action, toast } from "../ui/action";
import { Copyable } from "../ui/code";
import { FormDialog, openDialog, SecretDialog } from "../ui/dialog";
import { Choice } from "../ui/fields";
import { Loaded } from "../ui/loaded";
import { Card, Chips, Fact, Facts, Heading, Time } from "../ui/parts";
import { DeliveryList, ReplayButton } from "./delivery-list";
import { canManage } from "./endpoint-access";
import { EndpointBadges, typeName } from "./endpoint-list";
import { EndpointNotices } from "./endpoint-notices";
import { filterText } from "./payload-filters";

function RotateDialog({ id }: { id: string }) {
  const rotate = async (form: FormData) => {
    const overlap = { seconds: BigInt(text(form, "overlap")) };
    const { secret } = await endpoints.rotateEndpointSecret({ id, overlap });
    return (
      <SecretDialog title="Secret rotated" what="secret" value={secret}>
        Give the receiver this new signing secret.
      </SecretDialog>
    );
  };
  return (
    <FormDialog title="Rotate the secret" verb="Rotate" submit={rotate}>
      <p>For a while, the old secret can sign beside the new one, so that no request is refused.</p>
      <Choice
        label="The old secret stops signing"
        name="overlap"
        options={[
          ["86400", "In 24 hours"],
          ["604800", "In 7 days"],
          ["3600", "In 1 hour"],
          ["0", "Now, because it has leaked"],
        ]}
      />
    </FormDialog>
  );
}

function DeleteDialog({ endpoint }: { endpoint: Endpoint }) {
  const [, navigate] = useLocation();
  const remove = async () => {
    await endpoints.deleteEndpoint({ id: endpoint.id });
    navigate("/endpoints");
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
          done="A test is on its way. It is listed under Deliveries."
        >
          Send a test
        </Action>
      )}
      {has.editor && <button onClick={() => openDialog(parts.editor(endpoint))}>Edit</button>}
      {has.secret && (
        <button onClick={() => openDialog(<RotateDialog id={id} />)}>Rotate secret</button>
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
  const { types, filters, headerNames, publicKey, previousSecretExpiresAt } = endpoint;
  const tests = filters.map((filter) => `${filter.pointer} = ${filterText(filter)}`);
  return (
    <Card title="Settings">
      <Facts>
        <Fact name="Id">
          <Copyable value={endpoint.id} what="endpoint's id" />
        </Fact>
        <Fact name="Types">{types.length > 0 && <Chips items={types.map(typeName)} />}</Fact>
        <Fact name="Filters">{tests.length > 0 && <Chips items={tests} />}</Fact>
        <Fact name="Headers">{headerNames.length > 0 && <Chips items={headerNames} />}</Fact>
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
  return (
    <Card title="Health">
      <Facts>
        <Fact name="Last success">
          <Time at={health?.lastSuccessAt} />
        </Fact>
        <Fact name="Failures in a row">{count(health?.consecutiveFailures ?? 0)}</Fact>
        <Fact name="Failing since">
          {health?.failingSince && <Time at={health.failingSince} />}
        </Fact>
        <Fact name="Last error">{health?.lastError}</Fact>
        <Fact name="Breaker">
          {kindOf(endpoint).has.breaker && (health?.circuitOpenedAt ? "Open" : "Closed")}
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
          <Card title="Deliveries" aside={<ReplayButton endpoint={endpoint} />}>
            <DeliveryList endpoint={endpoint} />
          </Card>
        </>
      )}
    </Loaded>
  );
}
