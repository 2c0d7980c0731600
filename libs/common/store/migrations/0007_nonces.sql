CREATE TABLE nonces (
  -- Lets pruning walk them from the oldest.
  number bigint GENERATED ALWAYS AS IDENTITY,
  accepted_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  -- As in the outbox. Only a tenant's API key gives it a tenant.
  tenant_key text COLLATE "C",
  scope text COLLATE "C",
  nonce text COLLATE "C",
  PRIMARY KEY (tenant_key, scope, nonce)
) WITH (vacuum_truncate = off);
CREATE INDEX nonces_by_age ON nonces (number) WHERE number IS NOT NULL;

-- The tenant_key of a host's nonce, once its arguments have passed.
CREATE FUNCTION nonce_owner(scope text, nonce text, environment text) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  fault text := CASE
    WHEN coalesce(octet_length(scope), 0) NOT BETWEEN 1 AND 255 THEN 'scope: must be 1 to 255 bytes'
    WHEN coalesce(octet_length(nonce), 0) NOT BETWEEN 1 AND 255 THEN 'nonce: must be 1 to 255 bytes'
    WHEN octet_length(environment) NOT BETWEEN 1 AND 63 OR environment COLLATE "C" ~ '[^A-Za-z0-9_.-]'
      THEN 'environment: must be 1 to 63 of A-Za-z0-9_.-'
  END;
BEGIN
  IF fault IS NOT NULL THEN
    RAISE invalid_parameter_value USING MESSAGE = fault;
  END IF;
  RETURN coalesce(environment, 'default') || '/';
END $$;

-- False if the nonce was accepted before. If an open transaction has accepted it,
-- this waits to see whether that commits.
CREATE FUNCTION accept_nonce(scope text, nonce text, environment text DEFAULT NULL) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
  INSERT INTO nonces (tenant_key, scope, nonce) VALUES (nonce_owner($1, $2, $3), $1, $2)
  ON CONFLICT DO NOTHING;
  RETURN FOUND;
END $$;

CREATE FUNCTION nonce_seen(scope text, nonce text, environment text DEFAULT NULL) RETURNS boolean
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path FROM CURRENT SET enable_seqscan = off AS $$
DECLARE
  owner text COLLATE "C" := nonce_owner($1, $2, $3);
BEGIN
  RETURN EXISTS (SELECT FROM nonces n
                 WHERE n.tenant_key = owner AND n.scope = $1 COLLATE "C" AND n.nonce = $2 COLLATE "C");
END $$;

REVOKE ALL ON FUNCTION nonce_owner, accept_nonce, nonce_seen FROM PUBLIC;
