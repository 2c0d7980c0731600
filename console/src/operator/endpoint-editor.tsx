import type { Endpoint } from "@api/endpoint";
import { Key_Permission } from "@api/key";
import { Fragment } from "preact";
import { useState } from "preact/hooks";

import { DEFAULT_KIND, type Kind, kindOf, KINDS } from "../kinds";
import { pairs, text, words } from "../lib/form";
import { can, ownKey } from "../lib/session";
import { DestinationFields, ExtraFields } from "../views/destination";
import { EndpointDialog } from "../views/endpoint-dialog";
import { DescriptionField, HeaderFields, KindField, readEndpoint } from "../views/endpoint-form";
import { FilterFields } from "../views/filter-fields";
import { TransformationFields } from "../views/transformation";
import { TypePicker } from "../views/type-picker";
import { Check, Field, Pairs } from "../ui/fields";

function mayMake({ offer, belongsToHost, belongsToOperator }: Kind): boolean {
  if (!offer || (belongsToHost && ownKey().tenant)) return false;
  return !belongsToOperator || can(Key_Permission.OPERATE);
}

function OwnerFields() {
  const [all, setAll] = useState(false);
  return (
    <fieldset>
      <Field label="Tenant" name="tenant" required disabled={all} />
      <Check
        label="All tenants"
        hint="It gets every tenant's events, and those without one."
        name="all_tenants"
        onChange={(event) => setAll(event.currentTarget.checked)}
      />
    </fieldset>
  );
}

function Options({ endpoint, kind }: { endpoint?: Endpoint; kind: Kind }) {
  return (
    <details>
      <summary>More options</summary>
      <fieldset>
        {kind.has.types && (
          <>
            <Check
              label="Ordered"
              hint="Events with one ordering key go one at a time."
              name="ordered"
              defaultChecked={endpoint?.ordered}
            />
            <Check
              label="Customers' types only"
              hint="It never gets a type that the catalogue does not mark for customers."
              name="customer_types_only"
              defaultChecked={endpoint?.customerTypesOnly}
            />
          </>
        )}
        {kind.url && can(Key_Permission.OPERATE) && (
          <Check
            label="Internal"
            hint="It may connect without TLS, and to the networks in internal_cidrs."
            name="internal"
            defaultChecked={endpoint?.internal}
          />
        )}
        {can(Key_Permission.OPERATE) && (
          <Check
            label="Critical"
            hint="An alarm is raised when it has been owed a delivery for five minutes."
            name="critical"
            defaultChecked={endpoint?.critical}
          />
        )}
      </fieldset>
      {kind.has.types && (
        <Field
          label="Channels"
          name="channels"
          placeholder="Optional"
          hint="If it has any, it gets only the events that have one of them."
          defaultValue={endpoint?.channels.join(", ")}
        />
      )}
      {kind.has.headers && <HeaderFields endpoint={endpoint} />}
      {kind.has.filters && <FilterFields endpoint={endpoint} />}
      <Field label="External id" name="external_id" defaultValue={endpoint?.externalId} />
      <fieldset>
        <legend>Labels</legend>
        <Pairs
          name="labels"
          noun="label"
          examples={["team", "billing"]}
          initial={Object.entries(endpoint?.labels ?? {})}
        />
      </fieldset>
    </details>
  );
}

export function EndpointEditor({ endpoint }: { endpoint?: Endpoint }) {
  const [kind, setKind] = useState(endpoint ? kindOf(endpoint) : DEFAULT_KIND);
  const ownTenant = ownKey().tenant;

  const read = (form: FormData): Endpoint => ({
    ...readEndpoint(form, kind),
    kind: kind.number,
    tenant: ownTenant || text(form, "tenant"),
    allTenants: kind.belongsToOperator ?? form.has("all_tenants"),
    channels: words(form, "channels"),
    externalId: text(form, "external_id"),
    labels: Object.fromEntries(pairs(form, "labels")),
    internal: form.has("internal"),
    critical: form.has("critical"),
    ordered: form.has("ordered"),
    customerTypesOnly: form.has("customer_types_only"),
  });

  return (
    <EndpointDialog endpoint={endpoint} read={read}>
      {!endpoint && <KindField kinds={KINDS.filter(mayMake)} onChange={setKind} />}
      <DestinationFields key={kind.number} kind={kind} endpoint={endpoint} />
      {!endpoint && !ownTenant && !kind.belongsToOperator && <OwnerFields />}
      <DescriptionField endpoint={endpoint} />
      {kind.has.types && (
        <>
          <TypePicker initial={endpoint?.types ?? []} />
          <Field label="Other types" name="types.more" placeholder="invoice.*, user.created" />
        </>
      )}
      <Fragment key={kind.label}>
        <ExtraFields kind={kind} endpoint={endpoint} />
        {kind.has.transformation && (
          <TransformationFields endpoint={endpoint} templates={kind.templates} />
        )}
      </Fragment>
      <Options endpoint={endpoint} kind={kind} />
    </EndpointDialog>
  );
}
