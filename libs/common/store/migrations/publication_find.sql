-- returns: pubname text
{{migrations/publication}}
