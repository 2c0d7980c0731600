import type { Endpoint, Endpoint_Kind } from "@api/endpoint";

import type { Group } from "./settings";

/** Everything that the pages show or offer differently for one kind of endpoint. */
export interface Kind {
  number: Endpoint_Kind;
  label: string;
  /** What the form for a new endpoint says of it. Without this, the form does not offer it. */
  offer?: string;
  /** What to call one endpoint of this kind. */
  name: (endpoint: Endpoint) => string;
  /** What it gets, if that is not the events of its types. */
  gets?: string;
  /** The HTTP method of its deliveries, if they are plain requests to its URL. */
  method?: string;
  /** How the form asks for its URL, which may be an internal one. Without this, it has none. */
  url?: { label: string; example: string; hint?: string; optional?: boolean };
  /** The settings that the form asks for beside the URL. */
  settings?: Group[];
  /** The settings that few endpoints need, which the form folds away. */
  extras?: Group[];
  /** The settings that only the command line changes, each in a few words. */
  options?: (endpoint: Endpoint) => string[];
  /** The ready-made transformations, which post to a chat, suit it. */
  templates?: boolean;
  /** It is part of the host's own system, so a tenant's key can only look at it. */
  belongsToHost: boolean;
  /** Only an operator makes one, and it serves all tenants. */
  belongsToOperator?: boolean;
  has: Features;
}

interface Features {
  /** The console knows its settings well enough to edit them. */
  editor: boolean;
  headers: boolean;
  /** It chooses events by their types and channels, and may ask for them in order. */
  types: boolean;
  filters: boolean;
  secret: boolean;
  breaker: boolean;
  /** It can be sent a test event. */
  tests: boolean;
  transformation: boolean;
}

/** What queues, brokers and buckets have. */
export const MESSAGE_FEATURES: Features = {
  editor: true,
  headers: false,
  types: true,
  filters: true,
  secret: true,
  breaker: true,
  tests: true,
  transformation: true,
};

/** For an endpoint that has no address to show. */
export function nameById(prefix: string, { externalId, id }: Endpoint): string {
  return `${prefix}: ${externalId || id}`;
}

/** The server hides an internal endpoint's URL from a tenant's key. */
export function nameByUrl(endpoint: Endpoint): string {
  return endpoint.url || nameById("Internal", endpoint);
}
