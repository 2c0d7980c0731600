-- Empty @secrets keep those that are stored, and the options and features that go with them.
INSERT INTO endpoints (id, environment, tenant_key, kind, audit_format, url, description, external_id, types,
                       labels, status, ordered, internal, customer_types_only, filters, wire_profile, secrets,
                       options, features, channels, channel_types, imported_id, certificate_expires_at)
VALUES (@id::bigint, @environment::text, @tenant_key::text, @kind::bigint, @audit_format::bigint,
        @url::text, @description::text, nullif(@external_id::text, ''),
        CASE WHEN @channels::text[] = '{}' THEN @types::text[] ELSE '{postern.channels}' END,
        @labels::text[], @status::text, @ordered::boolean,
        @internal::boolean, @customer_types_only::boolean, @filters::bytea,
        @wire_profile::bytea, @secrets::bytea, @options::bytea, @features::text[],
        @channels, CASE WHEN @channels <> '{}' THEN @types END, nullif(@imported_id::text, ''),
        nullif(@certificate_expires_at::timestamptz, 'infinity'))
ON CONFLICT (id) DO UPDATE SET
  url = excluded.url, description = excluded.description, external_id = excluded.external_id,
  types = excluded.types, labels = excluded.labels, status = excluded.status, ordered = excluded.ordered,
  internal = excluded.internal, customer_types_only = excluded.customer_types_only, filters = excluded.filters,
  wire_profile = excluded.wire_profile, updated_at = now(),
  channels = excluded.channels, channel_types = excluded.channel_types, imported_id = excluded.imported_id,
  certificate_expires_at = excluded.certificate_expires_at,
  secrets = coalesce(nullif(excluded.secrets, ''), endpoints.secrets),
  options = CASE excluded.secrets WHEN '' THEN endpoints.options ELSE excluded.options END,
  features = CASE excluded.secrets WHEN '' THEN endpoints.features ELSE excluded.features END
