-- Matches the rows whose type fits @pattern. An empty pattern fits any.
CASE WHEN @pattern::text = '*' THEN NOT starts_with(type, 'postern.')
     WHEN right(@pattern, 1) = '*' THEN starts_with(type, left(@pattern, -1))
     ELSE @pattern IN ('', type) END
