// A row for each RPC: who may call it, what the audit log calls it, and how to aim it at each sort
// of resource. A caller that makes its changes goes through the rows in order, so those that
// destroy something come last.
//
// `cases` turns the resources into a list of these:
//   on       What the request is aimed at, for messages.
//   request  The request.
//   status   Gives the status for a caller that may make the call at all. The default is OK.
//   needs    Replaces the row's permissions.
//   shows    Resources whose ids must be in the answer, if the caller sees them.
//   check    Asserts more about the answer, given the caller.
//   inert    Says whether the call must change nothing for this caller, though it succeeds.

import assert from "node:assert/strict";

import { pluck } from "../support.js";
import {
  HELD_TENANT,
  HIDDEN_TYPE,
  NONCE,
  OWNERS,
  SHOWN_TYPE,
  SOUGHT,
  SUBJECT,
} from "./resources.js";
import {
  changing,
  creating,
  DENIED,
  disabling,
  firstRefusal,
  holding,
  naming,
  NOT_FOUND,
  OK,
  reading,
  revoking,
  sees,
  sending,
} from "./rules.js";

const INSTALLATION = ["OPERATE_INSTALLATION"];
const WHOLE_LIST = { page_size: 500 };
const EVER = { seconds: 1 };

const once = (request, more) => [{ on: "the environment", request, ...more }];

const each = (resources, rule, request, more = () => {}) =>
  resources.map((it) => ({
    on: it.label,
    request: request(it),
    status: (caller) => rule(caller, it),
    ...more(it),
  }));

// The request only selects, so what the caller cannot see is passed over without an error.
const filtering = () => OK;

const byId = ({ id }) => ({ id });
const byEndpoint = ({ id }) => ({ endpoint_id: id });
const eachEndpoint =
  (rule, request = byId, more) =>
  ({ endpoints }) =>
    each(endpoints, rule, request, more);
const showsItself = (it) => ({ shows: [it] });

// A request that names no tenant means the caller's, or else all of them.
const defaulting = (caller, owner) => (owner.tenant ? naming(caller, owner) : OK);
const eachTenant = (request, more) => each(OWNERS, defaulting, request, more);
const within = ({ tenant }, resources) => resources.filter((it) => !tenant || it.tenant === tenant);

// The call finds what it names only in the resources' environment.
const local = { status: (caller) => (caller.foreign ? NOT_FOUND : OK) };

const onePerLabel = (resources) => [...new Map(resources.map((it) => [it.label, it])).values()];
const having = (resources, field, value) => resources.filter((it) => it[field] === value);
const deliveriesTo = ({ deliveries }, endpoint) => having(deliveries, "endpoint", endpoint);
const isFailing = ({ kind }) => kind !== "AUDIT_STREAM";
const isOwed = ({ state }) => state === "PENDING" || state === "FAILED";

const counts = (field, resources, rule = reading) => ({
  check(answer, caller) {
    const reached = resources.filter((it) => rule(caller, it) === OK);
    assert.ok(
      answer[field] === reached.length,
      `${field} is ${answer[field]}, not ${reached.length}`,
    );
  },
});

const withDryRuns = (cases) =>
  cases.flatMap(({ check, ...it }) => [
    { ...it, on: `${it.on}, as a dry run`, request: { ...it.request, dry_run: true }, check },
    it,
  ]);

const withLease =
  (name, fields) =>
  ({ endpoints }) =>
    each(
      having(endpoints, "kind", "PULL"),
      filtering,
      ({ leases }) => ({ leases: [leases[name]], ...fields }),
      (endpoint) => ({
        inert: (caller) => !sees(caller, endpoint),
        check: ({ lost }, caller) => assert.equal(lost.length, sees(caller, endpoint) ? 0 : 1),
      }),
    );

// Each tenant has nonces of its own, and so have the keys that have no tenant.
const withNonce = (wasSeen) => () =>
  each(
    OWNERS,
    filtering,
    ({ label }) => ({ ...NONCE, scope: label }),
    ({ tenant }) => ({
      check: (answer, caller) =>
        assert.equal(wasSeen(answer), !caller.foreign && caller.tenant === tenant),
    }),
  );

const eventFor = ({ tenant }) => ({ type: "unwanted", payload: "{}", tenant });
const entryIn = ({ scope }) => ({ scope, actor: "user:7", action: "user.invite" });

const appending = (caller, chain) =>
  firstRefusal(
    naming(caller, chain),
    holding(caller, chain.scope === "platform" ? INSTALLATION : []),
  );

// A request that names the resources' environment is beyond another environment's key.
const namingChain = (caller, chain) => (caller.foreign ? DENIED : naming(caller, chain));

// No tenant may change a registration, not even its own, which holds its rate limit.
const unconfined = (caller) => naming(caller, {});

const byExternalId = (caller, endpoint) =>
  firstRefusal(caller.portal ? DENIED : OK, defaulting(caller, endpoint), local.status(caller));

// A pull endpoint has no secret.
const withSecret = (rule) => (caller, endpoint) =>
  firstRefusal(rule(caller, endpoint), endpoint.kind === "PULL" ? "FAILED_PRECONDITION" : OK);

const CODE = { transformation: "function handler(webhook) { return webhook; }" };

// A preview shows the endpoint's URL, which a tenant may not read of an internal one.
const previewing = (caller, endpoint) =>
  firstRefusal(reading(caller, endpoint), caller.tenant && endpoint.internal ? DENIED : OK);

const holds = (fields) => [
  { on: "a tenant", request: { scope: "TENANT", tenant: HELD_TENANT, ...fields } },
  { on: "the environment", request: { scope: "ENVIRONMENT" } },
  {
    on: "the installation",
    request: { scope: "INSTALLATION" },
    status: (caller) => holding(caller, INSTALLATION),
  },
];

const ALL_ENVIRONMENTS = {
  on: "all environments",
  request: { all_environments: true },
  needs: INSTALLATION,
};

// Only keys of the resources' environment find anything in the answer.
const onlyLocally = (finds) => ({
  check: (answer, caller) => assert.equal(finds(answer), !caller.foreign),
});

export const RPCS = {
  fanOut: { service: "RELAY", action: null, cases: () => once({}) },
  lease: { service: "SENDER", action: null, cases: () => once({}) },
  report: { service: "SENDER", action: null, cases: () => once({}) },

  getOwnKey: {
    needs: [],
    portals: true,
    cases: () =>
      once(
        {},
        {
          check(key, caller) {
            assert.equal(key.tenant, caller.tenant ?? "");
            assert.deepEqual(key.permissions.sort(), [...caller.permissions].sort());
          },
        },
      ),
  },

  emit: { needs: ["EMIT"], action: null, cases: () => eachTenant(eventFor) },
  emitBatch: {
    needs: ["EMIT"],
    action: null,
    cases: () => eachTenant((owner) => ({ events: [eventFor({}), eventFor(owner)] })),
  },

  claim: {
    needs: ["CONSUME"],
    action: null,
    cases: eachEndpoint(
      (caller, it) =>
        firstRefusal(reading(caller, it), it.kind === "PULL" ? OK : "FAILED_PRECONDITION"),
      // The wait outlasts the hold that another test puts on the installation.
      (it) => ({ ...byEndpoint(it), wait: { seconds: 30 } }),
      () => ({ check: ({ deliveries }) => assert.equal(deliveries.length, 1) }),
    ),
  },
  ack: { needs: ["CONSUME"], action: null, cases: withLease("ack") },
  fail: { needs: ["CONSUME"], action: null, cases: withLease("fail", { error: "no" }) },
  release: { needs: ["CONSUME"], action: null, cases: withLease("release") },
  extend: { needs: ["CONSUME"], action: null, cases: withLease("extend") },
  checkNonce: { needs: ["CONSUME"], cases: withNonce(({ seen }) => seen) },
  acceptNonce: { needs: ["CONSUME"], action: null, cases: withNonce(({ accepted }) => !accepted) },

  getEndpoint: {
    needs: ["READ"],
    portals: true,
    cases: ({ endpoints }) => [
      ...each(endpoints, reading, byId, showsItself),
      ...each(
        endpoints,
        byExternalId,
        ({ tenant, hook }) => ({ tenant, external_id: hook.endpoint.external_id }),
        showsItself,
      ),
    ],
  },
  getEndpointDefaults: { needs: ["READ"], cases: () => once({}) },
  getTenant: {
    needs: ["READ"],
    cases: ({ tenants }) =>
      each(
        tenants,
        (caller, it) => firstRefusal(naming(caller, it), local.status(caller)),
        byId,
        showsItself,
      ),
  },
  listTenants: {
    needs: ["READ"],
    cases: ({ tenants }) => once({}, { status: unconfined, shows: tenants }),
  },
  getEndpointHealth: { needs: ["READ"], portals: true, cases: eachEndpoint(reading) },
  getPortal: { needs: ["READ"], portals: true, cases: () => once({}) },
  previewTransformation: {
    needs: ["MANAGE_ENDPOINTS", "READ"],
    portals: true,
    cases: ({ endpoints, events }) => [
      ...each(endpoints, previewing, (it) => ({
        ...CODE,
        ...byEndpoint(it),
        type: SHOWN_TYPE,
        payload: "{}",
      })),
      ...each(onePerLabel(events), reading, ({ id }) => ({ ...CODE, event_id: id })),
      { on: "a type's example", request: { ...CODE, type: SHOWN_TYPE }, ...local },
      {
        on: "a hidden type's example",
        request: { ...CODE, type: HIDDEN_TYPE },
        status: (caller) => (caller.portal ? NOT_FOUND : local.status(caller)),
      },
    ],
  },
  listEndpoints: {
    needs: ["READ"],
    portals: true,
    cases: ({ endpoints }) =>
      eachTenant(
        ({ tenant }) => ({ tenant }),
        (owner) => ({ shows: within(owner, endpoints) }),
      ),
  },
  getDelivery: {
    needs: ["READ"],
    portals: true,
    cases: ({ deliveries }) => each(onePerLabel(deliveries), reading, byId, showsItself),
  },
  listDeliveries: {
    needs: ["READ"],
    portals: true,
    cases: (all) => [
      ...each(all.endpoints, reading, byEndpoint, (it) => ({
        shows: deliveriesTo(all, it).slice(-50),
      })),
      ...each(
        having(all.events, "type", SHOWN_TYPE),
        filtering,
        ({ id }) => ({ event_id: id }),
        (it) => ({ shows: having(all.deliveries, "event", it) }),
      ),
      ...eachTenant(
        ({ tenant }) => ({ tenant, ...WHOLE_LIST }),
        (owner) => ({ shows: within(owner, all.deliveries).filter(({ event }) => event) }),
      ),
    ],
  },
  getEvent: {
    needs: ["READ"],
    portals: true,
    cases: ({ events }) => each(onePerLabel(events), reading, byId, showsItself),
  },
  listEvents: {
    needs: ["READ"],
    portals: true,
    cases: (all) => [
      ...each(all.endpoints, reading, byEndpoint, (it) => ({
        shows: deliveriesTo(all, it).flatMap(({ event }) => event ?? []),
      })),
      ...eachTenant(
        ({ tenant }) => ({ tenant, ...WHOLE_LIST }),
        (owner) => ({ shows: within(owner, all.events) }),
      ),
      { on: "a piece of text", request: { contains: "{", ...WHOLE_LIST }, shows: all.events },
      ...["idempotency_key", "value"].map((field) => ({
        on: `one ${field} that every tenant has`,
        request: { [field]: SOUGHT },
        shows: having(all.events, "type", SHOWN_TYPE),
      })),
    ],
  },
  explainEvent: {
    needs: ["READ"],
    portals: true,
    cases: ({ events, deliveries }) =>
      each(onePerLabel(events), reading, byId, (it) => ({
        shows: having(deliveries, "event", it),
      })),
  },
  getBacklog: {
    needs: ["READ"],
    allEnvironments: INSTALLATION,
    cases: ({ events }) => [
      ...eachTenant(
        ({ tenant }) => ({ tenant }),
        (owner) => counts("total", within(owner, having(events, "type", "stuck"))),
      ),
      ALL_ENVIRONMENTS,
    ],
  },
  getDeliveryBacklog: {
    needs: ["READ"],
    allEnvironments: INSTALLATION,
    cases: (all) => [
      ...each(all.endpoints, reading, byEndpoint, (it) =>
        counts("total", deliveriesTo(all, it).filter(isOwed)),
      ),
      ...eachTenant(
        ({ tenant }) => ({ tenant }),
        (owner) => counts("total", within(owner, all.deliveries).filter(isOwed)),
      ),
      ALL_ENVIRONMENTS,
    ],
  },
  listUsage: {
    needs: ["READ"],
    cases: () =>
      eachTenant(
        ({ tenant }) => ({ tenant }),
        (owner) => ({
          check({ usage }, caller) {
            const seen = within(owner, OWNERS).filter((it) => sees(caller, it));
            const tenants = seen.map(({ tenant }) => tenant ?? "");
            assert.deepEqual(new Set(pluck(usage, "tenant")), new Set(tenants));
          },
        }),
      ),
  },
  listTypes: {
    needs: ["READ"],
    portals: true,
    cases: () => [
      {
        on: "the catalogue",
        request: {},
        check({ types }, caller) {
          const names = caller.portal ? [SHOWN_TYPE] : [SHOWN_TYPE, HIDDEN_TYPE];
          assert.deepEqual(pluck(types, "name"), caller.foreign ? [] : names);
        },
      },
      { on: "the types' use", request: { with_use: true }, status: (caller) => naming(caller, {}) },
    ],
  },
  checkPayload: {
    needs: ["READ"],
    cases: () => [
      { on: "the type's schema", request: { type: SHOWN_TYPE, payload: "{}" }, ...local },
      {
        on: "a schema of its own",
        request: { type: SHOWN_TYPE, payload: "{}", schema: "{}" },
        needs: ["READ", "OPERATE"],
      },
    ],
  },
  checkEvents: {
    needs: ["OPERATE"],
    cases: ({ events }) =>
      once({ type: SHOWN_TYPE, schema: "false" }, { shows: having(events, "type", SHOWN_TYPE) }),
  },

  replayDeliveries: {
    needs: ["MANAGE_ENDPOINTS"],
    portals: true,
    action: "delivery.replay",
    cases(all) {
      const replays = (deliveries) =>
        counts("replayed", having(deliveries, "state", "EXHAUSTED"), sending);
      const ofTenant = ({ tenant }) =>
        all.deliveries.filter(({ event }) => !tenant || event?.tenant === tenant);
      return withDryRuns([
        ...eachTenant(
          ({ tenant }) => ({ tenant }),
          (owner) => replays(ofTenant(owner)),
        ),
        ...each(all.endpoints, sending, byEndpoint, (it) => replays(deliveriesTo(all, it))),
      ]);
    },
  },
  retryDelivery: {
    needs: ["MANAGE_ENDPOINTS"],
    portals: true,
    action: "delivery.retry",
    cases: ({ deliveries }) => each(onePerLabel(deliveries), sending, byId),
  },
  sendTestEvent: {
    needs: ["MANAGE_ENDPOINTS"],
    portals: true,
    action: "endpoint.test",
    cases: eachEndpoint(sending, byEndpoint),
  },
  backfillEndpoint: {
    needs: ["MANAGE_ENDPOINTS"],
    action: "endpoint.backfill",
    cases: ({ endpoints }) =>
      withDryRuns(each(endpoints, sending, (it) => ({ ...byEndpoint(it), since: EVER }))),
  },
  resetHealth: {
    needs: ["MANAGE_ENDPOINTS"],
    action: "endpoint.reset_health",
    cases: ({ endpoints }) =>
      withDryRuns(
        eachTenant(
          ({ tenant }) => ({ tenant }),
          (owner) => counts("reset", within(owner, endpoints.filter(isFailing)), changing),
        ),
      ),
  },
  resetEndpointHealth: {
    needs: ["MANAGE_ENDPOINTS"],
    portals: true,
    action: "endpoint.reset_health",
    cases: eachEndpoint(changing),
  },
  updateEndpoint: {
    needs: ["MANAGE_ENDPOINTS"],
    portals: true,
    action: "endpoint.update",
    cases: eachEndpoint(changing, ({ id }) => ({
      endpoint: { id, description: "new" },
      update_mask: { paths: ["description"] },
    })),
  },
  rotateEndpointSecret: {
    needs: ["MANAGE_ENDPOINTS"],
    portals: true,
    action: "endpoint.rotate_secret",
    cases: eachEndpoint(withSecret(changing)),
  },
  pauseEndpoint: {
    needs: ["MANAGE_ENDPOINTS"],
    portals: true,
    action: "endpoint.pause",
    cases: eachEndpoint(changing),
  },
  resumeEndpoint: {
    needs: ["MANAGE_ENDPOINTS"],
    portals: true,
    action: "endpoint.resume",
    cases: eachEndpoint(changing),
  },
  createEndpoint: {
    needs: ["MANAGE_ENDPOINTS"],
    portals: true,
    action: "endpoint.create",
    cases: eachEndpoint(creating, ({ fields }) => ({ endpoint: { ...fields, policy: undefined } })),
  },
  exportEndpoints: {
    needs: ["OPERATE", "MANAGE_ENDPOINTS"],
    action: "endpoint.export",
    cases: ({ endpoints }) =>
      eachTenant(
        ({ tenant }) => ({ tenant }),
        (owner) => ({ shows: within(owner, endpoints) }),
      ),
  },
  getEndpointSecret: {
    needs: ["OPERATE", "MANAGE_ENDPOINTS"],
    action: "endpoint.read_secret",
    cases: eachEndpoint(withSecret(reading)),
  },
  importEndpoints: {
    needs: ["OPERATE", "MANAGE_ENDPOINTS"],
    action: "endpoint.import",
    cases: eachEndpoint(
      filtering,
      ({ id, fields }) => ({ endpoints: [{ ...fields, id, description: "imported" }] }),
      () => ({
        check: ({ results }, caller) =>
          assert.deepEqual(pluck(results, "outcome"), [caller.foreign ? "CREATED" : "UPDATED"]),
      }),
    ),
  },
  setEndpointDefaults: {
    needs: ["OPERATE"],
    action: "endpoint_defaults.set",
    cases: () => once({ defaults: { policy: { max_attempts: 2 } } }),
  },
  setTenant: {
    needs: ["MANAGE_ENDPOINTS"],
    action: "tenant.set",
    cases: ({ tenants }) => [
      ...each(tenants, unconfined, ({ id }) => ({
        tenant: { id, rate_limit: 1000 },
        update_mask: { paths: ["rate_limit"] },
      })),
      {
        on: "a contact address",
        request: {
          tenant: { id: "acme", contact_email: "ops@acme.invalid" },
          update_mask: { paths: ["contact_email"] },
        },
        needs: ["MANAGE_ENDPOINTS", "OPERATE"],
      },
    ],
  },

  createPortalLink: {
    needs: ["MANAGE_ENDPOINTS", "READ"],
    action: "portal_link.create",
    cases: () =>
      each(
        OWNERS,
        (caller, owner) =>
          owner.tenant || caller.tenant ? defaulting(caller, owner) : "INVALID_ARGUMENT",
        ({ tenant }) => ({ tenant }),
      ),
  },
  createKey: {
    needs: ["MANAGE_KEYS"],
    action: "key.create",
    cases: ({ keys }) =>
      each(
        keys,
        (caller, key) => firstRefusal(defaulting(caller, key), holding(caller, key.permissions)),
        ({ tenant, permissions }) => ({ key: { tenant, permissions } }),
        ({ tenant }) => ({
          check: (key, caller) => assert.equal(key.tenant, tenant ?? caller.tenant ?? ""),
        }),
      ),
  },
  listKeys: { needs: ["MANAGE_KEYS"], cases: ({ keys }) => once(WHOLE_LIST, { shows: keys }) },
  revokeKey: {
    needs: ["MANAGE_KEYS"],
    action: "key.revoke",
    cases: ({ keys }) => each(keys, revoking, byId),
  },

  appendAuditEntry: {
    needs: ["APPEND_AUDIT"],
    action: null,
    cases: ({ chains }) => each(chains, appending, (it) => ({ entry: entryIn(it) })),
  },
  appendAuditEntries: {
    needs: ["APPEND_AUDIT"],
    action: null,
    cases: ({ chains }) =>
      each(chains, appending, (it) => ({ entries: [entryIn({}), entryIn(it)] })),
  },
  listAuditEntries: {
    needs: ["READ_AUDIT"],
    cases: ({ chains, endpoints }) => [
      ...each(chains, naming, ({ scope }) => ({ scope, ...WHOLE_LIST }), showsItself),
      { on: "an actor", request: { actor: SUBJECT }, shows: chains },
      ...each(
        having(endpoints, "internal", true),
        filtering,
        ({ id }) => ({ target: id }),
        showsItself,
      ),
      ...once(WHOLE_LIST, { shows: chains }),
    ],
  },
  listAuditChains: {
    needs: ["READ_AUDIT"],
    cases: ({ chains, environment }) => [
      ...each(chains, namingChain, ({ scope }) => ({ environment, scopes: [scope] })),
      ...once(WHOLE_LIST, {
        check(answer, caller) {
          const listed = pluck(having(answer.chains, "environment", environment), "scope");
          for (const chain of chains)
            assert.equal(listed.includes(chain.scope), sees(caller, chain), chain.scope);
        },
      }),
    ],
  },
  readAuditChain: {
    needs: ["READ_AUDIT"],
    cases: ({ chains, environment }) => [
      ...each(chains, namingChain, ({ scope }) => ({ environment, scope }), showsItself),
      ...each(chains, naming, ({ scope }) => ({ scope }), showsItself),
    ],
  },
  verifyAuditChain: {
    needs: ["READ_AUDIT"],
    cases: ({ chains, environment }) =>
      each(chains, namingChain, ({ scope }) => ({ environment, scope })),
  },
  checkpointAudit: {
    needs: ["OPERATE"],
    action: null,
    cases: ({ chains, environment }) => [
      ...withDryRuns(each(chains, namingChain, ({ scope }) => ({ environment, scopes: [scope] }))),
      ...once(
        { dry_run: true },
        onlyLocally(({ results }) =>
          results.some(({ chain }) => chain.environment === environment),
        ),
      ),
    ],
  },
  archiveAuditChain: {
    needs: ["OPERATE", "READ_AUDIT"],
    // Only a new anchor is recorded, and audit-archive.test.js checks that.
    action: null,
    cases: ({ chains, environment, archived }) => [
      ...each(
        chains,
        (caller, chain) => firstRefusal(namingChain(caller, chain), "FAILED_PRECONDITION"),
        ({ scope }) => ({ ...archived, environment, scope, hash: Buffer.alloc(32) }),
      ),
      ...once(
        { ...archived, environment },
        { status: (caller) => namingChain(caller, {}), inert: () => true },
      ),
    ],
  },
  eraseAuditSubject: {
    needs: ["OPERATE"],
    action: "audit.erase",
    cases: () =>
      once(
        { subject: SUBJECT },
        onlyLocally(({ erased }) => erased),
      ),
  },

  getStatus: { needs: INSTALLATION, cases: () => once({}) },
  listChores: { needs: INSTALLATION, cases: () => once({}) },
  runPass: { needs: INSTALLATION, action: null, cases: () => once({}) },
  runChore: { needs: INSTALLATION, action: "chore.run", cases: () => once({ name: "expiry" }) },
  prune: { needs: INSTALLATION, action: "prune", cases: () => withDryRuns(once({})) },

  getTraffic: {
    needs: ["OPERATE"],
    cases: () =>
      once(
        {},
        onlyLocally(({ points }) => points.some((it) => it.delivered + it.failed > 0)),
      ),
  },
  listDeadLetters: {
    needs: ["OPERATE"],
    cases: ({ events }) => once({}, { shows: having(events, "state", "DEAD_LETTERED") }),
  },
  requeueDeadLetter: {
    needs: ["OPERATE"],
    action: "dead_letter.requeue",
    cases: ({ events }) =>
      each(having(events, "state", "DEAD_LETTERED"), reading, ({ id }) => ({ event_id: id })),
  },
  listHolds: {
    needs: ["OPERATE"],
    cases: () =>
      once(
        {},
        onlyLocally((answer) => pluck(answer.holds, "tenant").includes(HELD_TENANT)),
      ),
  },
  createHold: { needs: ["OPERATE"], action: "hold.create", cases: () => holds({ reason: "new" }) },
  releaseHold: { needs: ["OPERATE"], action: "hold.release", cases: () => holds() },
  setType: {
    needs: ["OPERATE"],
    action: "type.set",
    cases: () => once({ type: { name: SHOWN_TYPE, description: "new" } }),
  },
  deleteType: {
    needs: ["OPERATE"],
    action: "type.delete",
    cases: () => once({ name: HIDDEN_TYPE }, local),
  },
  configureCatalog: {
    needs: ["OPERATE"],
    action: "catalog.configure",
    cases: () => once({ refuse_unknown_types: true }),
  },

  discardUnsent: {
    needs: ["OPERATE"],
    action: "delivery.discard",
    cases: ({ endpoints, events }) =>
      withDryRuns([
        ...each(endpoints, reading, (it) => ({ ...byEndpoint(it), confirm: true })),
        ...each(
          having(events, "type", "stuck"),
          filtering,
          ({ id }) => ({ event_id: id, confirm: true }),
          (it) => counts("events", [it]),
        ),
        ...eachTenant(({ tenant }) => ({ tenant, all: !tenant, confirm: true })),
      ]),
  },
  disableEndpoint: {
    needs: ["MANAGE_ENDPOINTS"],
    portals: true,
    action: "endpoint.disable",
    cases: eachEndpoint(disabling),
  },
  deleteEndpoint: {
    needs: ["MANAGE_ENDPOINTS"],
    portals: true,
    action: "endpoint.delete",
    cases: eachEndpoint(changing),
  },
  deleteTenant: {
    needs: ["MANAGE_ENDPOINTS"],
    action: "tenant.delete",
    cases: ({ tenants }) =>
      each(tenants, (caller) => firstRefusal(unconfined(caller), local.status(caller)), byId),
  },
  purgeTenant: {
    needs: ["OPERATE"],
    action: "tenant.purge",
    cases: () => once({ tenant: "globex", confirm: "globex" }),
  },
};
