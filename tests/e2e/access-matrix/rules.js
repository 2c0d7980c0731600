// What docs/security.md promises, as functions of a caller and a resource. Nothing here reads the
// protos' options or follows the services' code, so a mistake in either shows as a disagreement.
//
// Each function but `sees` gives the status that a call must end with.

export const OK = "OK";
export const DENIED = "PERMISSION_DENIED";
export const NOT_FOUND = "NOT_FOUND";
export const UNAUTHENTICATED = "UNAUTHENTICATED";

const has = (caller, permission) => caller.permissions.includes(permission);
const allowIf = (allowed) => (allowed ? OK : DENIED);

// The first of these statuses that is a refusal.
export const firstRefusal = (...statuses) => statuses.find((status) => status !== OK) ?? OK;

export const holding = (caller, permissions) => allowIf(permissions.every((it) => has(caller, it)));

// Whether the caller may make the call at all, whatever it touches.
export function admission(caller, { needs, portals, service }) {
  if (service) return caller.service === service ? OK : UNAUTHENTICATED;
  if (caller.refusal) return caller.refusal;
  return firstRefusal(allowIf(portals || !caller.portal), holding(caller, needs));
}

// Whether the caller may know that the resource exists.
export const sees = (caller, resource) =>
  !caller.refusal &&
  !caller.foreign &&
  (!caller.tenant || caller.tenant === resource.tenant) &&
  (!caller.portal || resource.inPortal === true);

export const reading = (caller, resource) => (sees(caller, resource) ? OK : NOT_FOUND);

// For a request that names a tenant or, with none, asks for all of them.
export const naming = (caller, { tenant }) => allowIf(!caller.tenant || caller.tenant === tenant);

const mayShape = (caller, { kind, internal }) =>
  allowIf(
    (!internal || has(caller, "OPERATE")) &&
      (kind !== "PULL" || !caller.tenant) &&
      (kind !== "AUDIT_STREAM" || has(caller, "READ_AUDIT")),
  );

export const creating = (caller, endpoint) =>
  firstRefusal(naming(caller, endpoint), mayShape(caller, endpoint));

export const changing = (caller, endpoint) =>
  firstRefusal(reading(caller, endpoint), mayShape(caller, endpoint));

export const disabling = (caller, endpoint) =>
  firstRefusal(changing(caller, endpoint), allowIf(!caller.portal));

// For a test event, a retry, a replay or a backfill. The resource is an endpoint or a delivery.
export function sending(caller, resource) {
  const { kind, internal } = resource.endpoint ?? resource;
  const belongsToHost = kind === "PULL" || internal;
  return firstRefusal(reading(caller, resource), allowIf(!(caller.tenant && belongsToHost)));
}

export const revoking = (caller, key) =>
  firstRefusal(reading(caller, key), holding(caller, key.permissions));
