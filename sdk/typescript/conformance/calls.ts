// The `call` command.

import {
  type DescMessage,
  fromJson,
  type JsonValue,
  type Message,
  toJson,
} from "@bufbuild/protobuf";
import { Client, type Listing } from "postern-sdk";
import * as v1 from "postern-sdk/v1";

import { eventOf, type Json, outcomes, tenantOf } from "./inputs.js";

interface Call {
  method: string;
  request: JsonValue;
  event: Json;
  events: Json[];
  tenants?: unknown[];
  pages?: boolean;
  take?: number;
}

type Method = (request: Message) => Promise<Message> | Listing<Message, Message>;

const schemaOf = (name: string) => v1[`${name}Schema` as keyof typeof v1] as DescMessage;
const printable = (message: Message) => toJson(schemaOf(message.$typeName.split(".")[2]!), message);

async function make(client: Client, { method, request, event, events, pages, take }: Call) {
  if (method === "Emit") return client.emit(eventOf(event));
  if (method === "EmitBatch") return printable(await client.emitBatch(events.map(eventOf)));

  const name = method.replace(/^./, (first) => first.toLowerCase());
  const methods = client as unknown as Record<string, Method>;
  const answer = methods[name]!(fromJson(schemaOf(`${method}Request`), request));
  if (answer instanceof Promise) return printable(await answer);

  const items = [];
  for await (const item of pages ? answer.pages() : answer) {
    if (items.push(printable(item)) === take) break;
  }
  return items;
}

export function call(given: { calls: Call[]; attempts?: number; timeout_ms?: number }) {
  const client = new Client({ attempts: given.attempts, timeoutMs: given.timeout_ms });
  const narrow = (wider: Client, tenant: unknown) => wider.tenant(tenantOf(tenant));
  return outcomes(given.calls, (one) => make((one.tenants ?? []).reduce(narrow, client), one));
}
