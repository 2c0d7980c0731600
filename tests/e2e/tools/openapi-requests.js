// A request that works for each public call, and the resources that those name. Fuzzing alone would
// seldom get past a 400 or a 404. They use both spellings and the lenient forms, on purpose.

import { until } from "../../harness/index.js";
import { oldTraffic, poison } from "../../harness/storage/index.js";
import { inbox, leasesOf } from "../pull-support.js";
import { ago, HOUR } from "../support.js";

const tenant = "acme";
const type = "invoice.paid";
const scope = `tenant:${tenant}`;
const url = "https://receiver.invalid/hook";

const ENDPOINT = {
  tenant,
  url,
  types: ["invoice.*"],
  labels: { team: "billing" },
  policy: { retry_delays: ["1.5s", "250ms", "1h30m"], rateLimit: 2.5 },
  wireProfile: { signatures: [{ scheme: "STANDARD_V1A" }] },
};
const TYPE = {
  name: type,
  example: { invoice: 1 },
  schemas: { 1: { type: "object" } },
  schema: '{"type": "object"}',
  schemaMode: "WARN",
  search: ["/invoice"],
};
const EVENT = { tenant, type, payload: { invoice: 42 } };
const ENTRY = { scope, actor: "user:42", action: "user.invite", context: { role: "admin" } };
const NONCE = { scope: "receiver", nonce: "once" };

// Leaves a delivery that has failed for good, four leases, and a delivery that is ready.
async function fillInbox(site) {
  const hook = await inbox(site, { tenant, types: [type] });
  await site.emitMany(6, { tenant, type });
  await hook.written(6);
  const [failed, ...leased] = await hook.take(5);
  await site.api.fail({ ...leasesOf([failed]), error: "no", permanent: true });
  return { id: hook.id, failed, leases: leased.map((it) => leasesOf([it])) };
}

async function addDeadLetter(site) {
  await poison(site.postern, "its fan-out failed");
  await site.postern.endpoint({ url }, { tenant, types: ["poison"] }, site.api);
  const id = await site.emit({ tenant, type: "poison" });
  await until(async () => (await site.api.getEvent({ id })).state === "DEAD_LETTERED");
  return id;
}

async function addSignedChain({ api }) {
  const scope = "tenant:archived";
  const { hash } = await api.appendAuditEntry({ entry: { scope, actor: "a", action: "b" } });
  await api.checkpointAudit({ scopes: [scope] });
  return { scope, first: 1, last: "1", hash: Buffer.from(hash, "hex").toString("base64") };
}

// By call, in the order in which they work.
export async function workingRequests(site) {
  const addEndpoint = async () =>
    (await site.postern.endpoint({ url }, { tenant, types: [type] }, site.api)).id;
  const [id, spare] = [await addEndpoint(), await addEndpoint()];
  const { failed, leases, ...pull } = await fillInbox(site);
  const deadLetter = await addDeadLetter(site);
  const chain = await addSignedChain(site);
  const key = await site.api.createKey({ key: { permissions: ["READ"] } });
  await oldTraffic(site, 0.01);

  return {
    SetTenant: { tenant: { id: tenant, name: "Acme", metadata: { plan: "gold" } } },
    GetTenant: { id: tenant },
    ListTenants: {},
    SetType: { type: TYPE },
    CheckPayload: { type, payload: { invoice: 1 } },
    CheckEvents: { type, schema: '{"required": ["total"]}', since: ago(HOUR) },
    ListTypes: { with_use: true },

    Emit: EVENT,
    EmitBatch: { events: [{ ...EVENT, payload: '{"invoice": 43}' }] },
    RunPass: {},
    AcceptNonce: NONCE,
    CheckNonce: NONCE,
    Claim: { endpoint_id: pull.id, leaseLength: "5m" },
    Ack: leases[0],
    Fail: { ...leases[1], error: "no" },
    Release: leases[2],
    Extend: leases[3],

    CreateEndpoint: { endpoint: ENDPOINT },
    UpdateEndpoint: {
      endpoint: { ...ENDPOINT, id },
      updateMask: "url,description,headers,labels,filters,channels,policy,wire_profile",
    },
    GetEndpoint: { id },
    ListEndpoints: {},
    RotateEndpointSecret: { id, overlap: "1d" },
    GetEndpointSecret: { id },
    GetEndpointHealth: { id },
    ResetEndpointHealth: { id },
    PauseEndpoint: { id },
    ResumeEndpoint: { id },
    PreviewTransformation: { endpointId: id, transformation_template: "SLACK", type },
    GetPortal: {},
    SetEndpointDefaults: { defaults: { policy: ENDPOINT.policy } },
    GetEndpointDefaults: {},
    ImportEndpoints: { endpoints: [{ ...ENDPOINT, external_id: "imported" }] },
    ExportEndpoints: {},

    CreateHold: { scope: "TENANT", tenant, reason: "moving" },
    ListHolds: {},
    GetEvent: { id: failed.event_id },
    ListEvents: {},
    ExplainEvent: { id: failed.event_id },
    GetDelivery: { id: failed.delivery_id },
    ListDeliveries: {},
    SendTestEvent: { endpointId: id },
    ReplayDeliveries: { states: ["EXHAUSTED"] },
    RetryDelivery: { id: failed.delivery_id },
    BackfillEndpoint: { endpointId: id, since: ago(HOUR) },
    ResetHealth: {},
    ListDeadLetters: {},
    RequeueDeadLetter: { eventId: deadLetter },

    GetBacklog: {},
    GetDeliveryBacklog: {},
    ListUsage: {},
    GetTraffic: {},
    GetStatus: {},
    ListChores: {},
    RunChore: { name: "retries" },

    CreateKey: { key: { permissions: ["EMIT"] } },
    CreatePortalLink: { tenant, lifetime: "1h" },
    GetOwnKey: {},
    RevokeKey: { id: key.id },
    ListKeys: {},

    AppendAuditEntry: { entry: ENTRY },
    AppendAuditEntries: { entries: [ENTRY] },
    ListAuditEntries: {},
    CheckpointAudit: { scopes: [scope] },
    ListAuditChains: {},
    ReadAuditChain: { scope },
    VerifyAuditChain: { scope },
    ArchiveAuditChain: { ...chain, confirm: true },
    EraseAuditSubject: { subject: ENTRY.actor },

    ReleaseHold: { scope: "TENANT", tenant },
    DiscardUnsent: { endpointId: spare, confirm: true },
    DisableEndpoint: { id: spare },
    DeleteEndpoint: { id: spare },
    ConfigureCatalog: {},
    DeleteType: { name: type },
    DeleteTenant: { id: tenant },
    PurgeTenant: { tenant: "globex", confirm: "globex" },
    Prune: { dryRun: true },
  };
}
