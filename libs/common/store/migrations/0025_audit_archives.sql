-- As described by postern.v1.AuditAnchor. Entries up to it are no longer part of the live chain,
-- whether or not their rows have been deleted yet.
CREATE TABLE audit_anchors (
  environment text COLLATE "C",
  scope text COLLATE "C",
  sequence bigint NOT NULL,
  signed_at timestamptz NOT NULL,
  version smallint NOT NULL,
  hash bytea NOT NULL,
  key_id text NOT NULL,
  signature bytea NOT NULL,
  PRIMARY KEY (environment, scope)
);

-- What a repeat of an archived entry's idempotency key is answered with.
CREATE TABLE audit_archived_keys (
  sequence bigint NOT NULL,
  recorded_at timestamptz NOT NULL,
  occurred_at timestamptz NOT NULL,
  idempotency_key text COLLATE "C",
  environment text COLLATE "C",
  scope text COLLATE "C",
  recorded_by text NOT NULL,
  actor text COLLATE "C" NOT NULL,
  action text COLLATE "C" NOT NULL,
  target text COLLATE "C" NOT NULL,
  previous_hash bytea NOT NULL,
  hash bytea NOT NULL,
  PRIMARY KEY (idempotency_key, environment, scope)
);

-- The last checkpoint of the chain that the stream has been given a delivery of.
ALTER TABLE audit_cursors
  ADD COLUMN checkpoint_sequence bigint NOT NULL DEFAULT 0,
  ADD COLUMN checkpoint_at timestamptz NOT NULL DEFAULT '-infinity';
