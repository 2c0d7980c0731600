-- The tenants that are registered, as described by postern.v1.Tenant.
CREATE TABLE tenants (
  created_at timestamptz NOT NULL DEFAULT now(),
  updated_at timestamptz NOT NULL DEFAULT now(),
  -- When the rate limit allows the next request.
  rate_clock timestamptz NOT NULL DEFAULT now(),
  rate_limit integer NOT NULL,
  tenant_key text COLLATE "C" PRIMARY KEY,
  -- Its two aliases, each after its environment as in tenant_key.
  application_key text COLLATE "C",
  uid_key text COLLATE "C",
  name text NOT NULL,
  contact_email text NOT NULL,
  -- A postern.v1.Tenant that has only `metadata`.
  metadata bytea NOT NULL
) WITH (fillfactor = 70, vacuum_truncate = off);
CREATE INDEX tenants_limited ON tenants (rate_limit) WHERE rate_limit > 0;
CREATE UNIQUE INDEX tenants_by_application ON tenants (application_key) WHERE application_key IS NOT NULL;
CREATE UNIQUE INDEX tenants_by_uid ON tenants (uid_key) WHERE uid_key IS NOT NULL;

-- What an environment's new HTTP endpoints get: a postern.v1.EndpointDefaults.
CREATE TABLE endpoint_defaults (
  environment text COLLATE "C" PRIMARY KEY,
  defaults bytea NOT NULL
);
