CREATE TABLE api_keys (
  id bigint PRIMARY KEY,
  created_at timestamptz NOT NULL DEFAULT now(),
  revoked_at timestamptz,
  expires_at timestamptz,
  -- It is a portal link's token.
  portal boolean NOT NULL DEFAULT false,
  -- SHA-256 of the secret, which is random enough to need no salt.
  hash bytea NOT NULL UNIQUE,
  name text NOT NULL,
  environment text COLLATE "C" NOT NULL,
  -- Empty for a key of the whole environment.
  tenant text NOT NULL,
  -- Names from postern.v1.Key.Permission.
  permissions text[] NOT NULL
);
CREATE INDEX api_keys_listed ON api_keys (environment, portal, created_at, id) WHERE environment IS NOT NULL;

-- A deleted endpoint keeps its row, less its URL and secrets, so that its
-- deliveries can still be read.
CREATE TABLE endpoints (
  id bigint PRIMARY KEY,
  created_at timestamptz NOT NULL DEFAULT now(),
  updated_at timestamptz NOT NULL DEFAULT now(),
  deleted_at timestamptz,
  ordered boolean NOT NULL,
  internal boolean NOT NULL,
  customer_types_only boolean NOT NULL DEFAULT false,
  -- These two are numbers from postern.v1.Endpoint's enums.
  kind smallint NOT NULL DEFAULT 1,
  audit_format smallint NOT NULL DEFAULT 0,
  environment text COLLATE "C" NOT NULL,
  -- As in the outbox, or the environment alone for an all_tenants endpoint.
  tenant_key text COLLATE "C" NOT NULL,
  status text NOT NULL,
  types text[] NOT NULL,
  url text NOT NULL,
  description text NOT NULL,
  external_id text COLLATE "C",
  -- Each is name=value.
  labels text[] NOT NULL DEFAULT '{}',
  -- A postern.v1.Endpoint that has only `filters`.
  filters bytea NOT NULL DEFAULT '',
  -- A postern.v1.WireProfile.
  wire_profile bytea NOT NULL,
  -- A postern.internal.v1.EndpointSecrets, sealed under the master key.
  secrets bytea NOT NULL,
  CONSTRAINT endpoints_status_is_known CHECK (status IN ('ACTIVE', 'PAUSED', 'DISABLED'))
);
CREATE INDEX endpoints_of_tenant ON endpoints (tenant_key, created_at, id)
  WHERE tenant_key IS NOT NULL AND deleted_at IS NULL;
-- Deleted ones too, which a purge must find.
CREATE INDEX endpoints_ever_of_tenant ON endpoints (tenant_key, id) WHERE tenant_key IS NOT NULL;
CREATE INDEX endpoints_listed ON endpoints (environment, created_at, id) WHERE environment IS NOT NULL;
CREATE UNIQUE INDEX endpoints_external_id ON endpoints (external_id, tenant_key)
  WHERE external_id IS NOT NULL AND deleted_at IS NULL;
CREATE INDEX endpoints_audit_streams ON endpoints (kind, id) WHERE kind = 3 AND deleted_at IS NULL;

-- Each endpoint's last sequence. It is apart from the lane so that fan-out can
-- hold it without holding up leases.
CREATE TABLE sequences (
  endpoint_id bigint PRIMARY KEY,
  last bigint NOT NULL
) WITH (fillfactor = 50, vacuum_truncate = off);

-- One row for each endpoint: its counts, pace and health, as described in
-- libs/common/policy/lane.h. Whoever changes an endpoint's queue holds this row's
-- lock. A time that has not happened is -infinity.
CREATE TABLE lanes (
  endpoint_id bigint PRIMARY KEY,
  owed bigint NOT NULL DEFAULT 0,
  ready bigint NOT NULL DEFAULT 0,
  head bigint NOT NULL DEFAULT 0,
  in_flight integer NOT NULL DEFAULT 0,
  bytes_in_flight integer NOT NULL DEFAULT 0,
  allowance integer NOT NULL,
  -- When it may next lease. Infinity if time alone will not let it.
  run_at timestamptz NOT NULL DEFAULT 'infinity',
  rate_clock timestamptz NOT NULL DEFAULT '-infinity',
  held_until timestamptz NOT NULL DEFAULT '-infinity',
  failing_since timestamptz NOT NULL DEFAULT '-infinity',
  circuit_opened_at timestamptz NOT NULL DEFAULT '-infinity',
  circuit_closes_at timestamptz NOT NULL DEFAULT '-infinity',
  last_success_at timestamptz NOT NULL DEFAULT '-infinity',
  consecutive_failures integer NOT NULL DEFAULT 0,
  -- The endpoint's.
  kind smallint NOT NULL DEFAULT 1,
  gone boolean NOT NULL DEFAULT false,
  paused boolean NOT NULL DEFAULT false,
  deleted boolean NOT NULL DEFAULT false,
  -- It may owe deliveries that the sweeper should give up on.
  troubled boolean GENERATED ALWAYS AS (
    owed > 0 AND (deleted OR (failing_since > '-infinity' AND NOT paused))) STORED,
  tenant_key text COLLATE "C" NOT NULL,
  last_error text NOT NULL DEFAULT '',
  -- A postern.v1.DeliveryPolicy.
  policy bytea NOT NULL DEFAULT '',
  -- Repeats the policy's field, if set, where the sweeper's query can see it.
  give_up_after interval,
  CONSTRAINT lanes_counts_add_up CHECK (ready >= 0 AND in_flight >= 0 AND owed >= ready + in_flight)
) WITH (fillfactor = 50, vacuum_truncate = off, autovacuum_vacuum_cost_delay = 0);
-- For senders, so pull endpoints are left out.
CREATE INDEX lanes_runnable ON lanes (tenant_key, run_at) WHERE run_at < 'infinity' AND kind <> 2;
CREATE INDEX lanes_troubled ON lanes (deleted) WHERE troubled;

-- Nothing is leased within these scopes. A scope is a tenant_key, an environment,
-- or empty for the whole installation.
CREATE TABLE holds (
  scope text COLLATE "C" PRIMARY KEY,
  held_at timestamptz NOT NULL DEFAULT now(),
  reason text NOT NULL DEFAULT ''
);
