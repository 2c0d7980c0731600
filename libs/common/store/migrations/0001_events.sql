-- Hosts need the schema only to name emit(), which has a grant of its own.
DO $$ BEGIN EXECUTE format('GRANT USAGE ON SCHEMA %I TO PUBLIC', current_schema()); END $$;

-- Seven bytes of microseconds, then random ones. New ids sort last, which keeps
-- inserts on a few index pages and lets history be pruned by range.
CREATE FUNCTION new_event_id() RETURNS uuid VOLATILE
RETURN encode(overlay(uuid_send(gen_random_uuid())
  PLACING substr(int8send((date_part('epoch', clock_timestamp()) * 1e6)::bigint), 2) FROM 1), 'hex')::uuid;

-- Every event, written once. Only redaction and discarding change a row.
CREATE TABLE events (
  id uuid PRIMARY KEY,
  deliver_at timestamptz,
  expires_at timestamptz,
  -- Set when an operator takes it out of the outbox or the dead letters.
  discarded_at timestamptz,
  -- The fields in `redact` are gone from `payload`.
  blanked boolean NOT NULL DEFAULT false,
  environment text COLLATE "C" NOT NULL,
  -- Empty for none.
  tenant text COLLATE "C" NOT NULL,
  type text NOT NULL,
  idempotency_key text COLLATE "C",
  ordering_key text,
  traceparent text,
  redact text[],
  -- Not json or jsonb: the bytes must not change.
  payload text NOT NULL
);
-- A predicate that is always true keeps an index to the statements that name its
-- first column. Otherwise, after ANALYZE has seen a single row, the planner is
-- as happy to scan all of it for an id as to use the primary key.
CREATE INDEX events_of_tenant ON events (tenant, environment, id) WHERE tenant IS NOT NULL;
CREATE UNIQUE INDEX events_idempotency_key ON events (environment, tenant, idempotency_key)
  WHERE idempotency_key IS NOT NULL;

-- Events that are not yet fanned out. A claim changes no indexed column, and the
-- fill factor leaves it room in the page. Truncation is off here and in the
-- other busy tables because it takes a lock that would stall hosts. It has
-- no CHECK constraint, since one costs each emit() a tenth of its time.
CREATE TABLE outbox (
  event_id uuid PRIMARY KEY,
  position bigint GENERATED ALWAYS AS IDENTITY,
  -- When it first became due.
  since timestamptz NOT NULL,
  -- Set while it waits for its delivery time or for a retry.
  due_at timestamptz,
  claimed_at timestamptz,
  claim_token bigint,
  attempts integer NOT NULL DEFAULT 0,
  -- It waits behind an earlier event with its ordering key.
  parked boolean NOT NULL DEFAULT false,
  -- environment || '/' || tenant: the unit of fairness.
  tenant_key text COLLATE "C" NOT NULL,
  ordering_key text COLLATE "C",
  last_error text
) WITH (fillfactor = 45, vacuum_truncate = off,
        autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_delay = 0);
CREATE INDEX outbox_ready ON outbox (tenant_key, position) WHERE due_at IS NULL AND NOT parked;
CREATE INDEX outbox_due ON outbox (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX outbox_ordered ON outbox (tenant_key, ordering_key, position)
  WHERE ordering_key IS NOT NULL;

-- Events that left the outbox because their fan-out kept failing.
CREATE TABLE dead_letters (
  environment text COLLATE "C",
  event_id uuid,
  dead_at timestamptz NOT NULL DEFAULT now(),
  attempts integer NOT NULL,
  last_error text NOT NULL,
  PRIMARY KEY (environment, event_id)
);

-- What each tenant sent, by UTC day.
CREATE TABLE usage (
  day date,
  tenant_key text COLLATE "C",
  type text COLLATE "C",
  events bigint NOT NULL,
  deliveries bigint NOT NULL,
  PRIMARY KEY (day, tenant_key, type)
) WITH (fillfactor = 50, vacuum_truncate = off);

-- The environments that have a catalogue of types.
CREATE TABLE catalogs (
  environment text COLLATE "C" PRIMARY KEY,
  refuse_unknown_types boolean NOT NULL DEFAULT false
);

-- As described by postern.v1.EventType.
CREATE TABLE event_types (
  environment text COLLATE "C" REFERENCES catalogs,
  name text COLLATE "C",
  customer_visible boolean NOT NULL,
  description text NOT NULL,
  example text NOT NULL,
  no_consumer_reason text NOT NULL,
  redact text[] NOT NULL,
  PRIMARY KEY (environment, name)
);
