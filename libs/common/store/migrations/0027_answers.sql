-- The most calls a second. Zero means no limit.
ALTER TABLE api_keys ADD COLUMN rate_limit integer NOT NULL DEFAULT 0;

-- The calls that had an idempotency key, and their answers.
CREATE TABLE answers (
  number bigint GENERATED ALWAYS AS IDENTITY,
  began_at timestamptz NOT NULL DEFAULT now(),
  -- Only the call that has this token may take effect.
  token bigint NOT NULL,
  -- It has taken effect.
  applied boolean NOT NULL DEFAULT false,
  -- A digest of the idempotency key, the API key, the tenant and the method.
  identity bytea PRIMARY KEY,
  -- A digest of the request.
  request bytea NOT NULL,
  -- These two are set once it has succeeded. Admin seals its answers under the master key.
  tenant_key text COLLATE "C",
  answer bytea
);
CREATE INDEX answers_by_age ON answers (number) WHERE number IS NOT NULL;
CREATE INDEX answers_of_tenant ON answers (tenant_key) WHERE tenant_key IS NOT NULL;
