-- Skips a printed migration that has run, and refuses one that is out of its turn.
IF (SELECT count(*) FROM "@schema".migrations) >= @number THEN
    RETURN;
  ELSIF (SELECT count(*) FROM "@schema".migrations) < @number - 1 THEN
    RAISE 'Postern''s schema has % migrations, so @name is not next; print with that as --from',
      (SELECT count(*) FROM "@schema".migrations);
  END IF;
