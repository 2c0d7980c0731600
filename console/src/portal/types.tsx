import type { EventType } from "@api/catalog";
import { useState } from "preact/hooks";

import { useParams } from "../lib/params";
import { mentions, useCatalog } from "../views/type-picker";
import { Body } from "../ui/code";
import { Filters, TextFilter } from "../ui/filters";
import { Loaded } from "../ui/loaded";
import { Badge, Empty, Heading } from "../ui/parts";

function TypeRow({ type }: { type: EventType }) {
  // A catalogue can hold thousands of examples, so each is laid out when it is asked for.
  const [open, setOpen] = useState(false);
  return (
    <details class="disclosure" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <strong>{type.name}</strong>
        {type.deprecated && <Badge label="Deprecated" tone="warn" />}
        <span class="muted">{type.description}</span>
      </summary>
      {open && type.example && <Body text={type.example} what="Example payload" />}
      {!type.example && <p class="inset muted">There is no example of it.</p>}
      {open && type.schema && <Body text={type.schema} what="JSON Schema" />}
    </details>
  );
}

export function TypesPage() {
  const query = useCatalog();
  const { search = "" } = useParams();
  return (
    <>
      <Heading title="Event types" about="What an endpoint can subscribe to." />
      <div class="card">
        <Filters>
          <TextFilter name="search" label="Find a type" />
        </Filters>
        <Loaded query={query}>
          {(types) => {
            const matching = types.filter((type) => mentions(type, search));
            if (matching.length > 0) return matching.map((t) => <TypeRow key={t.name} type={t} />);
            return <Empty title={search ? "No type matches" : "No event types are listed yet"} />;
          }}
        </Loaded>
      </div>
    </>
  );
}
