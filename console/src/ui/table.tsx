import type { ComponentChildren } from "preact";
import { Link, useLocation } from "wouter-preact";

import { holdStill } from "../lib/query";

export interface Column<T> {
  label: string;
  cell: (row: T) => ComponentChildren;
  /** `wide` is cut short, unless it comes first. `end` holds figures or buttons. */
  class?: "wide" | "prose" | "end";
}

export interface TableProps<T> {
  /** A column that is `false` is left out. */
  columns: (Column<T> | false)[];
  id: (row: T) => string;
  /** Makes the first cell a link, and the whole row a way to follow it. */
  href?: (row: T) => string;
}

function moveBetweenRows(event: KeyboardEvent): void {
  holdStill();
  const row = (event.target as Element).closest("tr");
  const neighbours: Partial<Record<string, Element | null>> = {
    ArrowDown: row?.nextElementSibling,
    ArrowUp: row?.previousElementSibling,
  };
  const target = neighbours[event.key]?.querySelector<HTMLElement>("a, button");
  if (!target) return;
  event.preventDefault();
  target.focus();
}

/** Lets a name wrap after its dots and slashes, and within a word only if that is very long. */
function wrappable(content: ComponentChildren): ComponentChildren {
  if (typeof content !== "string" || !content) return content;
  const parts = content.split(/(?<=[._:/@ -])/).flatMap((word) => word.match(/.{1,20}/gsu) ?? []);
  return <span class="words">{parts.flatMap((part, i) => (i ? [<wbr />, part] : part))}</span>;
}

function content<T>(column: Column<T>, row: T): ComponentChildren {
  return column.class ? column.cell(row) : wrappable(column.cell(row));
}

export function Table<T>({ columns, rows, id, href }: TableProps<T> & { rows: T[] }) {
  const [, navigate] = useLocation();
  const shown = columns.filter((column) => column !== false);
  const open = (event: MouseEvent, row: T) => {
    const busy = (event.target as Element).closest("a, button") ?? getSelection()?.toString();
    if (href && !busy) navigate(href(row));
  };
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {shown.map((column) => (
              <th key={column.label} scope="col" class={column.class}>
                {column.label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody onPointerMove={holdStill} onKeyDown={moveBetweenRows}>
          {rows.map((row) => (
            <tr key={id(row)} class={href && "link"} onClick={(event) => open(event, row)}>
              {shown.map((column, i) => (
                <td key={column.label} class={column.class} data-label={column.label}>
                  {href && i === 0 ? (
                    <Link href={href(row)}>{content(column, row)}</Link>
                  ) : (
                    content(column, row)
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
