import type { Endpoint, Endpoint_Kind } from "@api/endpoint";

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
  /** The settings that only this kind has, each in a few words. */
  options?: (endpoint: Endpoint) => string[];
  /** It is part of the host's own system, so a tenant's key can only look at it. */
  belongsToHost: boolean;
  has: Features;
}

interface Features {
  /** The console knows its settings well enough to edit them. */
  editor: boolean;
  /** It has a URL, which may be an internal one. */
  url: boolean;
  headers: boolean;
  /** It chooses events by their types, and may ask for them in order. */
  types: boolean;
  filters: boolean;
  secret: boolean;
  breaker: boolean;
  /** It can be sent a test event. */
  tests: boolean;
}

/** For an endpoint that has no address to show. */
export function nameById(prefix: string, { externalId, id }: Endpoint): string {
  return `${prefix}: ${externalId || id}`;
}

/** The server hides an internal endpoint's URL from a tenant's key. */
export function nameByUrl(endpoint: Endpoint): string {
  return endpoint.url || nameById("Internal", endpoint);
}
