-- When the first of the certificates in its tls.client_certificate ends.
ALTER TABLE endpoints ADD COLUMN certificate_expires_at timestamptz;

-- What a transformation made of it, as a postern.internal.v1.Transformed. It is empty if the
-- transformation is to run again.
ALTER TABLE deliveries ADD COLUMN transformed bytea;

-- The response's headers, each on a line.
ALTER TABLE deliveries ADD COLUMN response_headers bytea;
ALTER TABLE attempts ADD COLUMN response_headers bytea;

ALTER TABLE event_types
  ADD COLUMN schema text NOT NULL DEFAULT '',
  -- A postern.v1.EventType.SchemaMode.
  ADD COLUMN schema_mode smallint NOT NULL DEFAULT 0,
  -- JSON Pointers to the values that its events can be found by.
  ADD COLUMN search text[] NOT NULL DEFAULT '{}';
-- The types whose payloads fan-out has to read.
CREATE INDEX event_types_inspected ON event_types (name, environment) WHERE schema_mode > 1 OR search <> '{}';

-- The pointer and the rule of its type's schema that it broke.
ALTER TABLE events ADD COLUMN schema_violation text;

-- A hash of a value that an event can be found by, as libs/common/domain/events/terms.h makes it.
CREATE TABLE search_terms (
  term bigint,
  event_id uuid,
  PRIMARY KEY (term, event_id)
);
CREATE INDEX search_terms_of_event ON search_terms (event_id) WHERE event_id IS NOT NULL;

-- What a tenant's contact has been told about one of its endpoints.
CREATE TABLE notices (
  endpoint_id bigint PRIMARY KEY,
  tenant_key text COLLATE "C" NOT NULL,
  -- The type of the last notice.
  type text NOT NULL,
  -- When each notice of the last day was sent, the latest first.
  sent_at timestamptz[] NOT NULL
);
CREATE INDEX notices_of_tenant ON notices (tenant_key);
