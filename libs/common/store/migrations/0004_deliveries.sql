CREATE TYPE stage AS ENUM ('ready', 'leased', 'waiting', 'blocked');

-- Gives out queue.place.
CREATE SEQUENCE queue_places;

-- The deliveries that are still owed, as described in libs/common/queue/entry.h.
CREATE TABLE queue (
  endpoint_id bigint NOT NULL,
  sequence bigint NOT NULL,
  event_id uuid NOT NULL,
  token bigint NOT NULL,
  queued_at timestamptz NOT NULL,
  due_at timestamptz,
  leased_at timestamptz,
  lease_ends_at timestamptz,
  expires_at timestamptz,
  place bigint,
  stage stage NOT NULL,
  attempts integer NOT NULL,
  earlier_attempts integer NOT NULL DEFAULT 0,
  payload_bytes integer NOT NULL,
  bare_payload boolean NOT NULL,
  event_id_as_id boolean NOT NULL,
  redacted boolean NOT NULL,
  own boolean NOT NULL,
  line text COLLATE "C",
  -- The stage leads, so deliveries in backoff are never in a lease's way.
  PRIMARY KEY (stage, endpoint_id, sequence),
  CONSTRAINT queue_waiting_is_due CHECK ((stage = 'waiting') = (due_at IS NOT NULL))
) WITH (vacuum_truncate = off, autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_delay = 0);
CREATE INDEX queue_due ON queue (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX queue_expiring ON queue (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX queue_lines ON queue (endpoint_id, line, place) WHERE line IS NOT NULL;

-- Every delivery. Settling one changes no indexed column, and the fill factor
-- leaves it room in the page.
CREATE TABLE deliveries (
  endpoint_id bigint,
  sequence bigint,
  event_id uuid NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now(),
  settled_at timestamptz,
  -- These four are the attempt that succeeded.
  started_at timestamptz,
  duration_ms integer,
  status_code smallint,
  response bytea,
  -- Set once it is settled. Until then the queue has the count.
  attempts integer,
  -- A postern.v1.Delivery.ExhaustedReason.
  exhausted_reason smallint,
  bare_payload boolean NOT NULL,
  event_id_as_id boolean NOT NULL,
  PRIMARY KEY (endpoint_id, sequence)
) WITH (fillfactor = 44);
CREATE UNIQUE INDEX deliveries_of_event ON deliveries (event_id, endpoint_id) WHERE event_id IS NOT NULL;
CREATE INDEX deliveries_exhausted ON deliveries (endpoint_id, sequence)
  WHERE exhausted_reason IS NOT NULL;
CREATE INDEX deliveries_exhausted_by_event ON deliveries (event_id, endpoint_id)
  WHERE exhausted_reason IS NOT NULL;

-- The attempts that failed, and those that succeeded before a replay.
CREATE TABLE attempts (
  endpoint_id bigint,
  sequence bigint,
  number integer,
  duration_ms integer NOT NULL,
  started_at timestamptz NOT NULL,
  status_code smallint NOT NULL,
  -- The address guard did not let it connect.
  refused boolean NOT NULL DEFAULT false,
  error text NOT NULL,
  response bytea NOT NULL,
  PRIMARY KEY (endpoint_id, sequence, number)
);
