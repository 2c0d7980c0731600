-- takes: day
((SELECT true FROM usage_totals WHERE day = {{day}} LIMIT 1) IS NOT NULL)
