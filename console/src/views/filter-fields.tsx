import type { EventType } from "@api/catalog";
import type { Endpoint, PayloadFilter } from "@api/endpoint";

import { describe } from "../lib/errors";
import { pairs } from "../lib/form";
import { count } from "../lib/format";
import { Pairs } from "../ui/fields";
import { whyNoMatch } from "./filter-match";
import { filterText, parseFilter } from "./payload-filters";
import { readTypes, subscribedAmong, useCatalog } from "./type-picker";
import { useForm } from "./watched-form";

const MOST_SHOWN = 5;

function verdicts(filters: PayloadFilter[], types: EventType[]) {
  const all = types.map(({ name, example }) => {
    const fault = filters.map((filter) => whyNoMatch(filter, example)).find(Boolean);
    if (fault) return { tone: "warn", words: `The example of ${name} would not be sent: ${fault}` };
    return { tone: "good", words: `The example of ${name} would be sent.` };
  });
  return all.sort((a, b) => b.tone.localeCompare(a.tone));
}

function Verdicts({ filters }: { filters: PayloadFilter[] }) {
  const { form } = useForm();
  const { data: catalog } = useCatalog();
  if (!catalog) return null;
  const types = subscribedAmong(catalog, readTypes(form)).filter(({ example }) => example);
  if (types.length === 0) return <li class="plain">No chosen type has an example to try.</li>;
  const all = verdicts(filters, types);
  const sent = all.filter(({ tone }) => tone === "good").length;
  return (
    <>
      {all.slice(0, MOST_SHOWN).map(({ tone, words }) => (
        <li key={words} class={tone}>
          {words}
        </li>
      ))}
      {all.length > MOST_SHOWN && (
        <li class="plain">
          In all, {count(sent)} of {count(all.length)} examples would be sent.
        </li>
      )}
    </>
  );
}

/** What the filters make of each chosen type's example, as they are typed. */
function Matches() {
  const typed = pairs(useForm().form, "filters").filter(([pointer, value]) => pointer && value);
  try {
    return typed.length > 0 && <Verdicts filters={typed.map(parseFilter)} />;
  } catch (error) {
    return <li class="warn">{describe(error)}</li>;
  }
}

export function FilterFields({ endpoint }: { endpoint?: Endpoint }) {
  return (
    <fieldset>
      <legend>Payload filters</legend>
      <small>
        Only events that pass all of them are sent. Give a JSON Pointer that starts inside the
        body's <code>data</code>, and a value or a JSON array of values.
      </small>
      <Pairs
        name="filters"
        noun="filter"
        examples={["/invoice/currency", '["EUR", "GBP"]']}
        initial={endpoint?.filters.map((filter) => [filter.pointer, filterText(filter)]) ?? []}
      />
      <ul class="matches" aria-live="polite">
        <Matches />
      </ul>
    </fieldset>
  );
}
