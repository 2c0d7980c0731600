import { type EventType, EventType_SchemaMode as Mode } from "@api/catalog";
import { Key_Permission } from "@api/key";
import { useState } from "preact/hooks";
import { Link, Redirect, useLocation } from "wouter-preact";

import { catalog } from "../lib/api";
import { plural } from "../lib/format";
import { useParams, withParams } from "../lib/params";
import { useQuery } from "../lib/query";
import { can, ownKey } from "../lib/session";
import { toast } from "../ui/action";
import { Body } from "../ui/code";
import { FormDialog, openDialog } from "../ui/dialog";
import { Loaded } from "../ui/loaded";
import { Card, Chips, Empty, Fact, Facts, Heading, Time } from "../ui/parts";
import { EventLink } from "./links";
import { SchemaTrial } from "./schema-trial";
import { MODES, TypeEditor } from "./type-editor";
import { Consumers, Remarks } from "./types";

function DeleteDialog({ type, strict }: { type: EventType; strict: boolean }) {
  const [, navigate] = useLocation();
  const remove = async () => {
    await catalog.deleteType({ name: type.name });
    navigate("/types");
    toast("Deleted.");
  };
  return (
    <FormDialog title="Delete this type?" verb="Delete" dangerous submit={remove}>
      <p>
        <code>{type.name}</code> leaves the catalogue. Its past events stay.
      </p>
      {strict && <p>Emitting it will fail, since this environment refuses unknown types.</p>}
      {type.customerVisible && <p>Customers' endpoints will stop getting it.</p>}
      {type.redact.length > 0 && (
        <p>New events will no longer have {type.redact.join(", ")} redacted.</p>
      )}
      {type.schemaMode > Mode.OFF && <p>New events will not be checked against its schema.</p>}
    </FormDialog>
  );
}

function Details({ type }: { type: EventType }) {
  const { name, use, search, redact } = type;
  return (
    <Card title="Details">
      <Facts>
        <Fact name="Events">
          <Link href={withParams("/events", { type: name })}>
            {use ? plural(use.events, "event") : "See them"}
          </Link>
        </Fact>
        <Fact name="Endpoints">{use && <Consumers use={use} />}</Fact>
        <Fact name="Why none">{type.noConsumerReason}</Fact>
        <Fact name="Group">{type.group}</Fact>
        <Fact name="Search pointers">{search.length > 0 && <Chips items={search} />}</Fact>
        <Fact name="Redacted">{redact.length > 0 && <Chips items={redact} />}</Fact>
        <Fact name="Changed">{type.updatedAt && <Time at={type.updatedAt} exact />}</Fact>
      </Facts>
      {type.example && <Body text={type.example} what="Example" />}
    </Card>
  );
}

function Schema({ type: { name, schema, schemaMode } }: { type: EventType }) {
  const [round, setRound] = useState(0);
  if (!schema) {
    return (
      <Card title="Schema">
        <p class="inset muted">It has none, so any payload goes.</p>
      </Card>
    );
  }
  const tryIt = can(Key_Permission.OPERATE) && (
    <button onClick={() => setRound(round + 1)}>Try on past events</button>
  );
  return (
    <Card title="Schema" aside={tryIt}>
      <p class="inset">{MODES.get(schemaMode || Mode.OFF)}.</p>
      {round > 0 && (
        <div class="inset">
          <SchemaTrial key={round} type={name} schema="" event={(id) => <EventLink id={id} />} />
        </div>
      )}
      <Body text={schema} what="JSON Schema" />
    </Card>
  );
}

export function TypePage() {
  const { name } = useParams();
  const request = { name, withUse: !ownKey().tenant };
  const query = useQuery(request, (call) => catalog.listTypes(request, call), 15_000);
  if (!name) return <Redirect to="/types" replace />;
  const operator = can(Key_Permission.OPERATE);
  return (
    <Loaded query={query}>
      {({ types: [type], refuseUnknownTypes: strict }) =>
        type ? (
          <>
            <Heading
              title={name}
              about={type.description}
              back={{ href: "/types", label: "Event types" }}
              badge={<Remarks type={type} />}
            >
              {operator && (
                <button onClick={() => openDialog(<TypeEditor type={type} />)}>Edit</button>
              )}
              {operator && type.use?.catalogued && (
                <button
                  class="danger"
                  onClick={() => openDialog(<DeleteDialog type={type} strict={strict} />)}
                >
                  Delete
                </button>
              )}
            </Heading>
            <div class="columns">
              <Details type={type} />
              <Schema key={type.schema} type={type} />
            </div>
          </>
        ) : (
          <Empty title="The catalogue has no such type" />
        )
      }
    </Loaded>
  );
}
