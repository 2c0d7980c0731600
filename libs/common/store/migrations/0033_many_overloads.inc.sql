-- With one for text, a literal or a driver's untyped parameter is not ambiguous.
CREATE OR REPLACE FUNCTION emit_many(events text) RETURNS text[] RETURN emit_many(events::json);
CREATE OR REPLACE FUNCTION emit_many(events jsonb) RETURNS text[] RETURN emit_many(events::json);
