import type { EventType } from "@api/catalog";
import { useRef, useState } from "preact/hooks";

import { catalog } from "../lib/api";
import { texts, words } from "../lib/form";
import { gather, page } from "../lib/paging";
import { type Query, useQuery } from "../lib/query";
import { Check } from "../ui/fields";
import { Loaded } from "../ui/loaded";

const CATALOG_LIMIT = 2000;

/** Every type that the key may see. */
export function useCatalog(): Query<EventType[]> {
  const query = useQuery(
    "catalog",
    async (call) => {
      const { rows } = await gather(async (paging) => {
        const found = await catalog.listTypes(paging, call);
        return page(found.types, found);
      }, CATALOG_LIMIT);
      return rows;
    },
    Infinity,
  );
  // A form goes on showing them while its portal waits for a new link.
  const known = useRef(query.data);
  known.current = query.data ?? known.current;
  return { ...query, data: known.current };
}

export function mentions(type: Pick<EventType, "name" | "description">, search: string): boolean {
  return `${type.name} ${type.description}`.toLowerCase().includes(search.trim().toLowerCase());
}

/** The types that any of `patterns` stands for. */
export function subscribedAmong(types: EventType[], patterns: string[]): EventType[] {
  const matches = (name: string, pattern: string) =>
    pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern;
  return types.filter(({ name }) => patterns.some((pattern) => matches(name, pattern)));
}

/** Reads the picker, and any patterns that were typed into `types.more`. */
export function readTypes(form: FormData): string[] {
  return [...new Set([...texts(form, "types"), ...words(form, "types.more")])];
}

/** Gives its form a `types` value for each choice. */
export function TypePicker({ initial }: { initial: string[] }) {
  const query = useCatalog();
  const [chosen, setChosen] = useState(initial);
  const [search, setSearch] = useState("");
  const all = chosen.includes("*");

  const box = (name: string) => ({
    checked: chosen.includes(name),
    onChange: () =>
      setChosen(chosen.includes(name) ? chosen.filter((it) => it !== name) : [...chosen, name]),
  });
  const list = (types: EventType[]) => {
    // What it already subscribes to stays on offer, whether or not it is catalogued.
    const others = initial.filter((name) => name !== "*" && !types.some((t) => t.name === name));
    const offered = [...others.map((name) => ({ name, description: "" })), ...types];
    const matching = offered.filter((type) => mentions(type, search));
    if (offered.length === 0) return <small>No event types are listed yet.</small>;
    return (
      <>
        {offered.length > 8 && (
          <input
            type="search"
            aria-label="Find a type"
            placeholder="Find a type"
            onInput={(event) => setSearch(event.currentTarget.value)}
            onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
          />
        )}
        <div class="picker">
          {matching.map(({ name, description }) => (
            <Check key={name} label={name} hint={description} {...box(name)} />
          ))}
          {matching.length === 0 && <small>No type matches.</small>}
        </div>
      </>
    );
  };

  return (
    <fieldset>
      <legend>Event types</legend>
      <Check label="All types" hint="Those added later too." {...box("*")} />
      {!all && <Loaded query={query}>{list}</Loaded>}
      {chosen.toSorted().map((name) => (
        <input key={name} type="hidden" name="types" value={name} />
      ))}
    </fieldset>
  );
}
