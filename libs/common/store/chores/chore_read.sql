-- returns: succeeded_at timestamptz?, bookmark text
SELECT succeeded_at, bookmark FROM chores WHERE name = @name::text
