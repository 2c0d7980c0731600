// A payload filter's value is written as on the command line: JSON, a JSON array for any of
// several, or a bare word for a string.

import { type PayloadFilter, PayloadFilterSchema } from "@api/endpoint";
import { create } from "@bufbuild/protobuf";

import { isJson, tokens } from "../lib/json";

export function filterText({ equals, oneOf }: PayloadFilter): string {
  return equals || `[${oneOf.join(", ")}]`;
}

export function parseFilter([pointer, value]: [string, string]): PayloadFilter {
  if (pointer && !pointer.startsWith("/")) {
    throw new Error(`A filter's pointer must begin with a slash: /${pointer.replaceAll(".", "/")}`);
  }
  if (!value) throw new Error(`The filter on ${pointer} needs a value. Write "" for empty text.`);
  const filter = create(PayloadFilterSchema, { pointer });
  if (!isJson(value)) {
    if (/^["[{]/.test(value)) throw new Error(`The filter on ${pointer} is not valid JSON.`);
    return { ...filter, equals: JSON.stringify(value) };
  }
  if (value.startsWith("{")) throw new Error(`The filter on ${pointer} cannot be an object.`);
  if (!value.startsWith("[")) return { ...filter, equals: value };
  const members = tokens(value).slice(1, -1);
  if (members.includes("[") || members.includes("{")) {
    throw new Error(`The filter on ${pointer} can list only strings, numbers, booleans and null.`);
  }
  return { ...filter, oneOf: members.filter((token) => token !== ",") };
}
