-- As described by postern.v1.AuditRecord. Rows are only ever added, and `hash`
-- covers every other column.
CREATE TABLE audit_logs (
  sequence bigint NOT NULL,
  recorded_at timestamptz NOT NULL,
  occurred_at timestamptz NOT NULL,
  actor_key bigint NOT NULL,
  target_key bigint NOT NULL,
  version smallint NOT NULL,
  environment text COLLATE "C" NOT NULL,
  scope text COLLATE "C" NOT NULL,
  recorded_by text NOT NULL,
  idempotency_key text COLLATE "C" NOT NULL,
  actor text COLLATE "C" NOT NULL,
  action text COLLATE "C" NOT NULL,
  target text COLLATE "C" NOT NULL,
  actor_label bytea NOT NULL,
  target_label bytea NOT NULL,
  ip bytea NOT NULL,
  context bytea NOT NULL,
  previous_hash bytea NOT NULL,
  hash bytea NOT NULL,
  PRIMARY KEY (environment, scope, sequence)
);
CREATE UNIQUE INDEX audit_logs_idempotency_key ON audit_logs (idempotency_key, environment, scope)
  WHERE idempotency_key <> '';
CREATE INDEX audit_logs_by_time ON audit_logs (environment, recorded_at, sequence, scope)
  WHERE recorded_at IS NOT NULL;
CREATE INDEX audit_logs_by_scope ON audit_logs (scope, environment, recorded_at, sequence)
  WHERE recorded_at IS NOT NULL;
CREATE INDEX audit_logs_by_actor ON audit_logs (actor, environment, recorded_at, sequence, scope)
  WHERE actor IS NOT NULL;
CREATE INDEX audit_logs_by_target ON audit_logs (target, environment, recorded_at, sequence, scope)
  WHERE target <> '';

-- Each chain's last entry. Whoever appends holds this row's lock, and takes it last
-- of all. A chain that loses its tail thus goes on after a gap, which shows.
CREATE TABLE audit_chains (
  environment text COLLATE "C",
  scope text COLLATE "C",
  sequence bigint NOT NULL,
  hash bytea NOT NULL,
  PRIMARY KEY (environment, scope)
) WITH (fillfactor = 50, vacuum_truncate = off);

-- As described by postern.v1.AuditCheckpoint.
CREATE TABLE audit_checkpoints (
  environment text COLLATE "C",
  scope text COLLATE "C",
  sequence bigint,
  signed_at timestamptz,
  version smallint NOT NULL,
  hash bytea NOT NULL,
  key_id text NOT NULL,
  signature bytea NOT NULL,
  PRIMARY KEY (environment, scope, sequence, signed_at)
);

-- Why a chain could not be signed, until it can.
CREATE TABLE audit_faults (
  environment text COLLATE "C",
  scope text COLLATE "C",
  -- A postern.v1.AuditFault.
  fault bytea NOT NULL,
  PRIMARY KEY (environment, scope)
);

-- The keys of personal fields, each sealed under the master key. Two appends that
-- meet a new subject together each make one, so neither waits for the other.
CREATE TABLE audit_subjects (
  id bigint PRIMARY KEY,
  environment text COLLATE "C" NOT NULL,
  subject text COLLATE "C" NOT NULL,
  secrets bytea NOT NULL
);
CREATE INDEX audit_subjects_by_name ON audit_subjects (subject, environment) WHERE subject IS NOT NULL;
CREATE INDEX audit_subjects_by_master_key ON audit_subjects (substr(secrets, 2, 4), id)
  WHERE substr(secrets, 2, 4) IS NOT NULL;

-- The last entry of each chain that a stream has been given a delivery of.
CREATE TABLE audit_cursors (
  endpoint_id bigint REFERENCES endpoints ON DELETE CASCADE,
  scope text COLLATE "C",
  sequence bigint NOT NULL,
  PRIMARY KEY (endpoint_id, scope)
) WITH (fillfactor = 50, vacuum_truncate = off);
