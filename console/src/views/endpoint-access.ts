// What to offer this key for one endpoint. The server decides what is allowed.

import type { Endpoint } from "@api/endpoint";
import { Key_Permission } from "@api/key";

import { kindOf } from "../kinds";
import { can, ownKey } from "../lib/session";

/** A tenant's key can neither change the host's own endpoints nor send to them. */
export function canManage(endpoint: Endpoint): boolean {
  const belongsToHost = endpoint.internal || kindOf(endpoint).belongsToHost;
  return can(Key_Permission.MANAGE_ENDPOINTS) && !(ownKey().tenant && belongsToHost);
}

/** A tenant's key cannot read what an internal endpoint answered. */
export function canReadResponses({ internal }: Endpoint): boolean {
  return !(ownKey().tenant && internal);
}
