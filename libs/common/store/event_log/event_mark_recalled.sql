-- returns: id uuid
UPDATE events SET recalled = true WHERE id = ANY (@ids::uuid[]) AND NOT recalled RETURNING id
