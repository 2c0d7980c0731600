import type { Endpoint } from "@api/endpoint";
import { Key_Permission } from "@api/key";
import { useState } from "preact/hooks";
import { useLocation } from "wouter-preact";

import { DEFAULT_KIND, type Kind, kindOf, KINDS } from "../kinds";
import { pairs, text } from "../lib/form";
import { can, ownKey } from "../lib/session";
import {
  addEndpoint,
  DescriptionField,
  type Draft,
  FilterFields,
  HeaderFields,
  readDraft,
  readTypes,
  updateEndpoint,
  UrlField,
} from "../views/endpoint-form";
import { TypePicker } from "../views/type-picker";
import { FormDialog } from "../ui/dialog";
import { Check, Choice, Field, Pairs } from "../ui/fields";

const OFFERS = KINDS.filter(({ offer }) => offer).map(
  ({ number, label, offer }): [string, string] => [String(number), `${label}: ${offer}`],
);

function OwnerFields() {
  const [all, setAll] = useState(false);
  return (
    <fieldset>
      <Field label="Tenant" name="tenant" required disabled={all} />
      <Check
        label="All tenants"
        hint="It gets every tenant's events, and those without one."
        name="allTenants"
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
              name="customerTypesOnly"
              defaultChecked={endpoint?.customerTypesOnly}
            />
          </>
        )}
        {kind.has.url && can(Key_Permission.OPERATE) && (
          <Check
            label="Internal"
            hint="It may use plain HTTP and the networks in internal_cidrs."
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
      {kind.has.headers && <HeaderFields endpoint={endpoint} />}
      {kind.has.filters && <FilterFields endpoint={endpoint} />}
      <Field label="External id" name="externalId" defaultValue={endpoint?.externalId} />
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
  const [, navigate] = useLocation();
  const [kind, setKind] = useState(endpoint ? kindOf(endpoint) : DEFAULT_KIND);
  const ownTenant = ownKey().tenant;

  const save = (form: FormData) => {
    const draft: Draft = {
      ...readDraft(form),
      externalId: text(form, "externalId"),
      labels: Object.fromEntries(pairs(form, "labels")),
      ...(can(Key_Permission.OPERATE) && {
        internal: form.has("internal"),
        critical: form.has("critical"),
      }),
      ...(kind.has.types && {
        types: readTypes(form),
        ordered: form.has("ordered"),
        customerTypesOnly: form.has("customerTypesOnly"),
      }),
    };
    if (endpoint) return updateEndpoint(endpoint, draft);
    const owner = { tenant: ownTenant || text(form, "tenant"), allTenants: form.has("allTenants") };
    return addEndpoint({ ...draft, ...owner, kind: kind.number }, navigate);
  };

  return (
    <FormDialog
      title={endpoint ? "Edit the endpoint" : "Add an endpoint"}
      verb={endpoint ? "Save" : "Add"}
      submit={save}
    >
      {!endpoint && !ownTenant && (
        <Choice
          label="Kind"
          name="kind"
          options={OFFERS}
          onChange={(value) => setKind(kindOf({ kind: Number(value) }))}
        />
      )}
      {kind.has.url && <UrlField endpoint={endpoint} />}
      {!endpoint && !ownTenant && <OwnerFields />}
      <DescriptionField endpoint={endpoint} />
      {kind.has.types && (
        <>
          <TypePicker initial={endpoint?.types ?? []} />
          <Field label="Other types" name="patterns" placeholder="invoice.*, user.created" />
        </>
      )}
      <Options endpoint={endpoint} kind={kind} />
    </FormDialog>
  );
}
