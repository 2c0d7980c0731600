// Every sort of caller: what the rules need to know of it, and how to get its credential.

import { connect } from "../../harness/index.js";
import { Site } from "../support.js";
import { DENIED, UNAUTHENTICATED } from "./rules.js";

export const OF_TENANT = [
  "EMIT",
  "CONSUME",
  "READ",
  "MANAGE_ENDPOINTS",
  "MANAGE_KEYS",
  "READ_AUDIT",
  "APPEND_AUDIT",
];
const OF_ENVIRONMENT = [...OF_TENANT, "OPERATE"];
export const PERMISSIONS = [...OF_ENVIRONMENT, "OPERATE_INSTALLATION"];

async function newKey({ api }, permissions, tenant) {
  return (await api.createKey({ key: { permissions, tenant } })).secret;
}

async function revokedKey({ api }) {
  const { id, secret } = await api.createKey({ key: { permissions: PERMISSIONS } });
  await api.revokeKey({ id });
  return secret;
}

// This caller is much like another that tries every case. To keep the test short, it tries each
// RPC once for each status that it should get.
const sampled = (caller) => ({ ...caller, sampled: true });

const unknown = (credential, service) =>
  sampled({
    permissions: [],
    refusal: UNAUTHENTICATED,
    credential,
    service,
  });

export const keyWith = (permissions, tenant) => ({
  permissions,
  tenant,
  credential: (site) => newKey(site, permissions, tenant),
});

const PORTAL = {
  permissions: ["READ", "MANAGE_ENDPOINTS"],
  tenant: "acme",
  portal: true,
  credential: async ({ api }) => (await api.createPortalLink({ tenant: "acme" })).token,
};

const READ_ONLY_PORTAL = {
  ...PORTAL,
  permissions: ["READ"],
  credential: async ({ api }) =>
    (await api.createPortalLink({ tenant: "acme", read_only: true })).token,
};

const foreign = (caller) => ({
  ...caller,
  foreign: true,
  credential: async ({ t, postern }) => caller.credential(await Site.create(t, postern)),
});

const narrowed = (caller, tenant) => ({
  ...caller,
  tenant,
  permissions: caller.permissions.filter((it) => OF_TENANT.includes(it)),
  refusal: caller.tenant && caller.tenant !== tenant ? DENIED : undefined,
  metadata: { "postern-tenant": tenant },
});

export const OPERATOR = keyWith(PERMISSIONS);
export const NARROWED_OPERATOR = narrowed(OPERATOR, "acme");

// These also make every change that they may, each in an environment of its own.
export const CHANGING_CALLERS = {
  "a key for all tenants that is not an operator's": keyWith(OF_TENANT),
  "a tenant's key": keyWith(OF_TENANT, "acme"),
  "a portal's token": PORTAL,
  "an operator's key narrowed to a tenant": NARROWED_OPERATOR,
  "another environment's admin": foreign(keyWith(OF_ENVIRONMENT)),
  "the key of a tenant's namesake in another environment": foreign(keyWith(OF_TENANT, "acme")),
};

export const CALLERS = {
  "a call with no key": unknown(() => undefined),
  "a key that was cut short": unknown(({ key }) => key.slice(0, -1)),
  "a revoked key": unknown(revokedKey),
  "the relay's token": unknown(({ postern }) => postern.settings.relay_token, "RELAY"),
  "the sender's token": unknown(({ postern }) => postern.settings.sender_token, "SENDER"),
  ...Object.fromEntries(
    PERMISSIONS.map((lacking) => [
      `a key with all but ${lacking}`,
      sampled(keyWith(PERMISSIONS.filter((it) => it !== lacking))),
    ]),
  ),
  "an operator's key": OPERATOR,
  "an environment's admin": keyWith(OF_ENVIRONMENT),
  ...CHANGING_CALLERS,
  "a read-only portal's token": sampled(READ_ONLY_PORTAL),
  "another tenant's key": keyWith(OF_TENANT, "globex"),
  "another environment's admin narrowed to a namesake": narrowed(
    foreign(keyWith(OF_ENVIRONMENT)),
    "acme",
  ),
  "a tenant's key that names its own tenant": sampled(narrowed(keyWith(OF_TENANT, "acme"), "acme")),
  "a tenant's key that names another tenant": sampled(
    narrowed(keyWith(OF_TENANT, "globex"), "acme"),
  ),
  "a portal's token that names its own tenant": sampled(narrowed(PORTAL, "acme")),
  "a portal's token that names another tenant": sampled(narrowed(PORTAL, "globex")),
};

// Gives the caller an `api` that has every RPC, the services' own included.
export async function signIn(site, caller) {
  const { t, postern } = site;
  const credential = await caller.credential(site);
  const isInternal = (name) => name.startsWith("postern.internal.");
  const api = {
    ...postern.client(credential, caller.metadata),
    ...connect(t, postern.target("dispatcher"), credential, isInternal, caller.metadata),
  };
  return { ...caller, api };
}
