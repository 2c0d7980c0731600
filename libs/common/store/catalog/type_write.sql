INSERT INTO event_types (environment, name, customer_visible, description, example, no_consumer_reason, redact,
                         archived, deprecated, group_name, schemas, schema, schema_mode, search)
VALUES (@environment::text, @name::text, @customer_visible::boolean, @description::text, @example::text,
        @no_consumer_reason::text, @redact::text[], @archived::boolean, @deprecated::boolean, @group::text,
        @schemas::text, @schema::text, @schema_mode::bigint, @search::text[])
ON CONFLICT (environment, name) DO UPDATE SET
  customer_visible = excluded.customer_visible, description = excluded.description, example = excluded.example,
  no_consumer_reason = excluded.no_consumer_reason, redact = excluded.redact, archived = excluded.archived,
  deprecated = excluded.deprecated, group_name = excluded.group_name, schemas = excluded.schemas,
  schema = excluded.schema, schema_mode = excluded.schema_mode, search = excluded.search, updated_at = now()
