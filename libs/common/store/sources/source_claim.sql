-- Returns a row if the source was free, or was this relay's already.
-- returns: receipts bytea
WITH added AS (
  INSERT INTO sources (name, environment, token, held_until)
  VALUES (@name::text, @environment::text, @token::bigint, now() + @lease::interval)
  ON CONFLICT DO NOTHING
  RETURNING receipts
), taken AS (
  UPDATE sources SET environment = @environment, token = @token, held_until = now() + @lease, listed = true,
                     seen_at = now()
  WHERE name = @name AND (held_until <= now() OR token = @former::bigint)
  RETURNING receipts
)
SELECT receipts FROM added UNION ALL SELECT receipts FROM taken
