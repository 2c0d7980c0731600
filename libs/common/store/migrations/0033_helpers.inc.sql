-- Seven bytes of microseconds, then random ones.
CREATE OR REPLACE FUNCTION new_event_id() RETURNS uuid VOLATILE
RETURN encode(overlay(uuid_send(gen_random_uuid())
  PLACING substr(int8send((date_part('epoch', clock_timestamp()) * 1e6)::bigint), 2) FROM 1), 'hex')::uuid;

-- Whether valid JSON nests deeper than `levels`. The pattern is any run of strings, other characters and
-- bracketed runs, written out to that depth. It captures nothing, so PostgreSQL matches it in one pass.
CREATE OR REPLACE FUNCTION json_deeper_than(document text, levels integer) RETURNS boolean IMMUTABLE
RETURN document COLLATE "C" !~ ('^' || repeat($$(?:[^][{}"]|"(?:[^"\\]|\\.)*"|[[{]$$, levels)
                                    || $$(?:[^][{}"]|"(?:[^"\\]|\\.)*")*$$ || repeat('[]}])*', levels) || '$');

-- What is wrong with a list of fields to redact, or NULL.
CREATE OR REPLACE FUNCTION redact_fault(pointers text[]) RETURNS text IMMUTABLE
RETURN CASE
  WHEN cardinality(pointers) > 32 THEN 'redact: has more than 32 pointers'
  WHEN EXISTS (SELECT FROM unnest(pointers) p WHERE octet_length(p) > 255)
    THEN 'redact: a pointer is longer than 255 bytes'
  WHEN EXISTS (SELECT FROM unnest(pointers) p WHERE p IS NULL OR p ~ '^[^/]|~([^01]|$)')
    THEN 'redact: each must be a JSON Pointer, such as /card/number'
END;

-- A traceparent header in its version 00, or NULL if it is invalid.
CREATE OR REPLACE FUNCTION trace_context(header text) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
  given text COLLATE "C" := btrim(header, E' \t\n\r\f\013');
BEGIN
  RETURN CASE
    WHEN translate(left(given, 55), '123456789abcdef', '000000000000000')
      <> '00-00000000000000000000000000000000-0000000000000000-00' THEN NULL
    WHEN left(given, 2) = 'ff' OR substr(given, 4, 32) = repeat('0', 32)
      OR substr(given, 37, 16) = repeat('0', 16) THEN NULL
    WHEN left(given, 2) = '00' THEN CASE WHEN octet_length(given) = 55 THEN given END
    WHEN substr(given, 56, 1) IN ('', '-')
      THEN '00' || substr(given, 3, 51) || CASE WHEN strpos('13579bdf', substr(given, 55, 1)) > 0 THEN '01' ELSE '00' END
  END;
END $$;
