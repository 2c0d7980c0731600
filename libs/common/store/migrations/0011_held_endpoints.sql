-- A lease that meets a held endpoint sets its run_at to infinity, so that later leases need not step
-- over it. This undoes that when a hold ends. It is a trigger so that it works whichever release ends
-- the hold. A run_at that is too early does no harm, since the next lease corrects it.
CREATE FUNCTION wake_held_endpoints() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
  -- "0" is the character after "/", and "~" comes after all that an environment's name can have.
  beyond text := CASE OLD.scope WHEN '' THEN '~' ELSE OLD.scope || '0' END;
  owing bigint[] := ARRAY(
    SELECT state.endpoint_id
    FROM (SELECT id FROM endpoints
          WHERE tenant_key >= OLD.scope AND tenant_key < beyond
            AND OLD.scope IN (tenant_key, environment, '')
          ORDER BY id OFFSET 0) covered,
      LATERAL (SELECT endpoint_id FROM lanes WHERE endpoint_id = covered.id AND owed > 0 FOR UPDATE) state);
BEGIN
  UPDATE lanes SET run_at = now()
  WHERE endpoint_id = ANY (owing) AND run_at = 'infinity' AND ready > 0 AND kind <> 2
    AND NOT (paused OR gone OR deleted);
  RETURN NULL;
END $$;
REVOKE ALL ON FUNCTION wake_held_endpoints FROM PUBLIC;

CREATE TRIGGER wake_held_endpoints AFTER DELETE ON holds
FOR EACH ROW EXECUTE FUNCTION wake_held_endpoints();
