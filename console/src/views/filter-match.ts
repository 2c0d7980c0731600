// Tries a payload filter on an example as the server would, and says why it fails.

import type { PayloadFilter } from "@api/endpoint";

import { tokens } from "../lib/json";
import { filterText } from "./payload-filters";

/** A JSON value whose scalars are still their text, so that no number is rounded. */
type Tree = string | { [name: string]: Tree | undefined };

function parse(json: string): Tree {
  const quoted = tokens(json).map((token, i, all) =>
    /^[{}[\],:]$/.test(token) || all[i + 1] === ":" ? token : JSON.stringify(token),
  );
  return JSON.parse(quoted.join("")) as Tree;
}

function find(tree: Tree, pointer: string): Tree | undefined {
  let at: Tree | undefined = tree;
  for (const part of pointer.split("/").slice(1)) {
    const name = part.replaceAll("~1", "/").replaceAll("~0", "~");
    at = typeof at === "object" && Object.keys(at).includes(name) ? at[name] : undefined;
  }
  return at;
}

/** The same for two scalars that mean the same, such as 1.0 and 1. */
function meaning(scalar: string): string {
  const number = /^(-?)(\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(scalar);
  if (!number) return JSON.stringify(JSON.parse(scalar));
  const [, sign, whole = "", fraction = "", exponent = "0"] = number;
  const digits = (whole + fraction).replace(/^0+/, "");
  const power = Number(exponent) + digits.length - fraction.length;
  return digits ? `${sign}.${digits.replace(/0+$/, "")}e${power}` : "0";
}

/** Such as `the text "42"`. */
function described(scalar: string): string {
  if (scalar.startsWith('"')) return `the text ${scalar}`;
  return /^[-\d]/.test(scalar) ? `the number ${scalar}` : scalar;
}

/** Why `example`, which must be JSON, fails the filter. Undefined if it passes. */
export function whyNoMatch(filter: PayloadFilter, example: string): string | undefined {
  const { pointer, equals, oneOf } = filter;
  const tree = parse(example);
  const found = find(tree, pointer);
  if (found === undefined) {
    const inner = /^\/data(\/.*)/.exec(pointer)?.[1];
    if (!inner || find(tree, inner) === undefined) return `it has nothing at ${pointer}.`;
    return `it has nothing at ${pointer}. Pointers start inside the body's data, so write ${inner}.`;
  }
  if (typeof found !== "string") return `it has an object or a list at ${pointer}, not one value.`;

  const wanted = equals ? [equals] : oneOf;
  if (wanted.some((value) => meaning(value) === meaning(found))) return undefined;
  const unquoted = (scalar: string) => scalar.replace(/^"|"$/g, "");
  const twin = wanted.find((value) => unquoted(value) === unquoted(found));
  if (twin) return `it has ${described(found)}, not ${described(twin)}. Write ${found}.`;
  return `it has ${described(found)}, not ${equals ? described(equals) : filterText(filter)}.`;
}
