-- Lists the counts of a range of tenant keys. It hops from day to day in the index until the page
-- is full, and passes over a day whose totals have no matching type.
-- returns: day date, tenant_key text, type text, events bigint, deliveries bigint
WITH RECURSIVE days(day) AS (
  SELECT min(day) FROM usage WHERE day >= @first_day::timestamptz::date
  UNION ALL
  SELECT (SELECT min(day) FROM usage WHERE day > days.day) FROM days WHERE day < @last_day::timestamptz::date
)
SELECT counted.*
FROM days, LATERAL (
  SELECT day, tenant_key, type, events, deliveries FROM usage
  WHERE day = days.day AND tenant_key < @to_key::text AND {{usage/type_matches}}
    AND (NOT {{usage/has_totals: days.day}}
         OR (SELECT true FROM usage_totals
             WHERE day = days.day AND environment = split_part(@from_key, '/', 1) AND {{usage/type_matches}}
             LIMIT 1))
    AND tenant_key >= greatest(@from_key::text COLLATE "C",
      CASE WHEN days.day = @after_day::timestamptz::date THEN @after_key::text END)
    AND (day, tenant_key, type) > ((@after_day)::date, @after_key, @after_type::text)
  ORDER BY tenant_key, type LIMIT @limit::bigint) counted
WHERE days.day <= (@last_day)::date
LIMIT @limit
