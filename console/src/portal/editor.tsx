import type { Endpoint } from "@api/endpoint";
import { Fragment } from "preact";
import { useState } from "preact/hooks";

import { DEFAULT_KIND, kindOf, KINDS } from "../kinds";
import { ownKey } from "../lib/session";
import { DestinationFields, ExtraFields } from "../views/destination";
import { EndpointDialog } from "../views/endpoint-dialog";
import { DescriptionField, HeaderFields, KindField, readEndpoint } from "../views/endpoint-form";
import { FilterFields } from "../views/filter-fields";
import { TransformationFields } from "../views/transformation";
import { TypePicker } from "../views/type-picker";
import { useForm } from "../views/watched-form";
import { Check } from "../ui/fields";
import { Notice } from "../ui/parts";
import { useHost } from "./host";

/** The form cannot be saved until the customer agrees. */
function HiddenTypesWarning() {
  if (useForm().changed.every((field) => field === "description")) return null;
  return (
    <Notice tone="warn" title="Some events will stop arriving">
      <p>
        This endpoint can also get types of event that are not listed here. They stop if you change
        anything but its description, and only your provider can bring them back.
      </p>
      <Check label="Stop sending the unlisted types" required />
    </Notice>
  );
}

export function Editor({ endpoint }: { endpoint?: Endpoint }) {
  // The form keeps the fields that it opened with.
  const [host] = useState(useHost());
  const offered = KINDS.filter(({ number }) => host.kinds.includes(number));
  const [kind, setKind] = useState(endpoint ? kindOf(endpoint) : (offered[0] ?? DEFAULT_KIND));
  const [latest, setLatest] = useState(endpoint);
  const read = (form: FormData) => ({
    ...readEndpoint(form, kind),
    kind: kind.number,
    tenant: ownKey().tenant,
  });
  return (
    <EndpointDialog endpoint={endpoint} read={read} onConflict={setLatest}>
      {!endpoint && <KindField kinds={offered} onChange={setKind} />}
      <DestinationFields key={kind.number} kind={kind} endpoint={endpoint} />
      <DescriptionField endpoint={endpoint} />
      <TypePicker initial={endpoint?.types ?? []} />
      <details open={!!endpoint && endpoint.headerNames.length + endpoint.filters.length > 0}>
        <summary>{kind.has.headers ? "Headers and filters" : "Filters"}</summary>
        {kind.has.headers && <HeaderFields endpoint={endpoint} />}
        <FilterFields endpoint={endpoint} />
      </details>
      <Fragment key={kind.label}>
        <ExtraFields kind={kind} endpoint={endpoint} />
        {host.transformations && kind.has.transformation && (
          <TransformationFields endpoint={endpoint} templates={kind.templates} />
        )}
      </Fragment>
      {latest?.getsHiddenTypes && <HiddenTypesWarning />}
    </EndpointDialog>
  );
}
