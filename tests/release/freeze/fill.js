// Has a released build fill a database: every table, and work in every stage.
//
// The result must read the same in any later year. So each time in it is either centuries away, or
// so near that it has passed when this returns.

import { HANG, startReceiver, until } from "../../harness/index.js";
import { FROZEN_ORIGIN, moveEndpoints, originOf } from "../support/dump.js";
import { Installation, newKey } from "../support/installation.js";

const FAR_FUTURE = "9000-01-01T00:00:00Z";
const TRACEPARENT = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";

const SETTINGS = {
  stranded_after: "10s",
  request_timeout: "9s",
  event_max_attempts: 1,
  // Without these chores, a failed delivery stays waiting and an abandoned one stays leased.
  chore_retries: false,
  chore_stranded: false,
  chore_audit_checkpoints: false,
};

/** Each endpoint has a tenant, an external id and a path of the same name. */
class Filler {
  /** What the receiver answers, by path. The default is 200. */
  answers = {};

  constructor(postern, bin) {
    Object.assign(this, { postern, bin, db: postern.db });
  }

  endpoint(name, fields = {}, answer = undefined) {
    this.answers[`/${name}`] = answer;
    const url = fields.kind === "PULL" ? undefined : `${originOf(this.receiver)}/${name}`;
    return this.postern.createEndpoint({ url, tenant: name, external_id: name, ...fields });
  }

  pause({ id }) {
    return this.postern.call("EndpointService/PauseEndpoint", { id });
  }

  emit(tenant, named = {}, payload = `{ "for":\t"${tenant}", "n": 1.50, "name": "Zoë" }`) {
    return this.postern.emit("invoice.paid", payload, { tenant, ...named });
  }

  /** Waits until an endpoint has `count` deliveries in a state. */
  reaches({ id }, state, count = 1) {
    const filter = { endpoint_id: id, states: [state] };
    const reached = async () => (await this.postern.deliveries(filter)).length >= count;
    return until(reached, `${count} ${state} at ${id}`);
  }

  append(scope, fields = {}) {
    const entry = { scope, actor: "user:1", action: "user.invite", target: "user:2", ...fields };
    return this.postern.call("AuditService/AppendAuditEntry", { entry });
  }
}

/** Leaves one endpoint sealed under a master key that is no longer the current one. */
async function rotateMasterKey(it) {
  await it.postern.start(it.bin, ["admin"]);
  await it.endpoint("old-master-key", { headers: { "x-token": "sealed under the old key" } });
  await it.postern.stop("admin");
  it.postern.settings.master_key = `${newKey()},${it.postern.settings.master_key}`;
}

async function addKeys({ postern, bin }) {
  const create = (key) => postern.call("KeyService/CreateKey", { key });
  const permissions = ["READ", "EMIT"];
  const tenant = await create({ name: "a", tenant: "plain", permissions });
  const revoked = await create({ name: "b", permissions });
  await postern.call("KeyService/RevokeKey", { id: revoked.id });
  const link = { tenant: "plain", lifetime: "1s" };
  const expired = await postern.call("KeyService/CreatePortalLink", link);
  const staging = await postern.json(bin, ["keys", "bootstrap", "--environment", "staging"]);
  return {
    tenant: tenant.secret,
    revoked: revoked.secret,
    expired: expired.token,
    staging: staging.secret,
  };
}

async function addCatalogAndNonces({ postern, db }) {
  const type = {
    name: "invoice.paid",
    description: "Paid.",
    example: "{}",
    customer_visible: true,
  };
  await postern.call("CatalogService/SetType", { type });
  const code = { name: "signin.code", redact: ["/code"], no_consumer_reason: "Not yet." };
  await postern.call("CatalogService/SetType", { type: code });
  await db.query("SELECT postern.accept_nonce('receiver', 'used')");
}

async function addSettledDeliveries(it) {
  const { postern } = it;
  const fields = { description: "An ordinary one.", labels: { team: "billing" } };
  const plain = await it.endpoint("plain", fields, { status: 200, body: "thanks" });
  await it.emit("plain", { idempotency_key: "invoice-1", traceparent: TRACEPARENT });
  await postern.emit("signin.code", '{"code": "418093"}', { tenant: "plain" });
  await it.reaches(plain, "DELIVERED", 2);
  await postern.call("EndpointService/RotateEndpointSecret", { id: plain.id, overlap: "1s" });

  const policy = { max_attempts: 1 };
  const exhausted = await it.endpoint("exhausted", { policy }, { status: 500, body: "broken" });
  await it.emit("exhausted");
  await it.reaches(exhausted, "EXHAUSTED");
  await postern.call("EndpointService/DisableEndpoint", { id: exhausted.id });

  const deleted = await it.endpoint("deleted");
  await it.pause(deleted);
  await it.emit("deleted");
  await it.reaches(deleted, "PENDING");
  await postern.call("EndpointService/DeleteEndpoint", { id: deleted.id });
  await it.reaches(deleted, "EXHAUSTED");

  const event_id = await it.emit("plain", { deliver_at: FAR_FUTURE });
  await postern.call("ControlService/DiscardUnsent", { event_id, confirm: true });
  await postern.emit("invoice.paid", "{}", { environment: "staging" });
}

async function addOwedDeliveries(it) {
  const signatures = [
    { scheme: "STANDARD_V1" },
    { scheme: "STANDARD_V1A" },
    { scheme: "TIMESTAMPED_HMAC", header: "Stripe-Signature" },
    { scheme: "BODY_HMAC", header: "X-Hub-Signature-256" },
  ];
  const paused = await it.endpoint("paused", {
    types: ["invoice.*"],
    customer_types_only: true,
    filters: [{ pointer: "/for", one_of: ['"paused"', "7"] }],
    headers: { authorization: "Bearer sealed" },
    policy: { retry_delays: ["1s", "2s"], max_in_flight: 3, rate_limit: 100 },
    wire_profile: {
      signatures,
      bare_payload: true,
      header_prefix: "svix-",
      event_id_as_id: true,
      type_header: "x-type",
      event_id_header: "x-event",
      idempotency_key_header: "x-key",
    },
  });
  await it.pause(paused);
  await it.emit("paused", {}, '{"for": "nobody"}');
  await it.emit("paused", { idempotency_key: "invoice-2", traceparent: TRACEPARENT });
  await it.reaches(paused, "PENDING");

  await it.postern.call("ControlService/CreateHold", { scope: "TENANT", tenant: "held" });
  const held = await it.endpoint("held");
  await it.emit("held", { redact: ["/name"], expires_at: FAR_FUTURE });
  await it.reaches(held, "PENDING");

  const ordered = await it.endpoint("ordered", { ordered: true }, 503);
  for (const n of [1, 2, 3]) await it.emit("ordered", { ordering_key: "order-1" }, `{"n": ${n}}`);
  await it.reaches(ordered, "FAILED");
  await it.reaches(ordered, "PENDING", 2);

  const policy = { breaker_threshold: 1, breaker_cooldown: "1s" };
  for (const endpoint of [
    await it.endpoint("breaker", { policy }, 500),
    await it.endpoint("gone", {}, 410),
  ]) {
    await it.emit(endpoint.tenant);
    await it.reaches(endpoint, "FAILED");
  }

  const pull = await it.endpoint("pull", { kind: "PULL" });
  for (const n of [1, 2]) await it.emit("pull", { idempotency_key: `pull-${n}` });
  await it.reaches(pull, "PENDING", 2);
  await it.postern.call("ConsumerService/Claim", { endpoint_id: pull.id, limit: 1 });
}

async function addDeadLetter(it) {
  await it.endpoint("dead-letter");
  await it.db.query(`
    CREATE FUNCTION public.refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no'; END $$;
    CREATE TRIGGER refuse BEFORE INSERT ON postern.deliveries EXECUTE FUNCTION public.refuse()`);
  await it.emit("dead-letter");
  await until(() => it.db.count("postern.dead_letters"), "a dead letter");
  await it.db.query("DROP FUNCTION public.refuse CASCADE");
}

async function addAuditLog(it) {
  const { postern } = it;
  const personal = { actor_label: "Ada", ip: "203.0.113.9", context: '{"role":"admin"}' };
  await it.append("tenant:stream", { ...personal, idempotency_key: "request-1" });
  await it.append("tenant:stream", { actor: "user:erased", actor_label: "Charles" });
  await postern.call("AuditService/EraseAuditSubject", { subject: "user:erased" });
  await it.append("tenant:tampered");
  await it.db.query("UPDATE postern.audit_logs SET action = 'x' WHERE scope = 'tenant:tampered'");
  await it.reaches(await it.endpoint("stream", { kind: "AUDIT_STREAM", types: [] }, 500), "FAILED");
}

/** Kills the services so that one delivery stays leased and the outbox keeps a row of each sort. */
async function interruptWork(it) {
  const { postern, db } = it;
  await it.endpoint("leased", {}, HANG);
  await it.endpoint("claimed");
  // This is the last change to the audit log, so every sound chain is signed to its end.
  await postern.call("AuditChainService/CheckpointAudit");
  await it.append("tenant:unsigned");
  await until(() => db.count("postern.traffic"), "the traffic to be counted");

  await it.emit("leased");
  await until(() => it.receiver.open > 0, "a request to hang");
  await postern.stop("sender", "SIGKILL");
  postern.replica("dispatcher").process.signal("SIGSTOP");
  await it.emit("claimed");
  await until(() => db.count("postern.outbox WHERE claim_token IS NOT NULL"), "a claim");
  for (const role of ["relay", "dispatcher", "sweeper", "admin"])
    await postern.stop(role, "SIGKILL");

  await it.emit("plain");
  await it.emit("plain", { deliver_at: FAR_FUTURE });
  await it.emit("old-master-key");
}

/** The default `reclaim_after` is the longest of the times that must pass. */
async function outwaitTimers({ db }) {
  const young = "postern.outbox WHERE claimed_at > now() - interval '31 seconds'";
  await until(async () => (await db.count(young)) === 0, "the claim to run out", 120_000);
}

/** @returns {Promise<{db: any, keys: object}>} The database, and the keys that open it. */
export async function fill(scope, bin) {
  const postern = await Installation.create(scope, bin, SETTINGS);
  const it = new Filler(postern, bin);
  it.receiver = await startReceiver(scope, ({ path }) => it.answers[path] ?? 200);
  await rotateMasterKey(it);
  await postern.start(bin);
  const callers = await addKeys(it);
  await addCatalogAndNonces(it);
  await addSettledDeliveries(it);
  await addOwedDeliveries(it);
  await addDeadLetter(it);
  await addAuditLog(it);
  const { publicKeys } = await postern.call("AuditChainService/ListAuditChains");
  await interruptWork(it);
  await outwaitTimers(it);
  await moveEndpoints(postern.db, originOf(it.receiver), FROZEN_ORIGIN);

  const { master_key, audit_signing_key, api_key } = postern.settings;
  const settings = { master_key, audit_signing_key, api_key };
  return { db: postern.db, keys: { settings, callers, audit_public_key: publicKeys[0] } };
}
