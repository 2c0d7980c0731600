-- Where an endpoint's requests went before its URL was changed. An attempt's URL is found by its
-- time, so sending stores nothing more.
CREATE TABLE former_urls (
  endpoint_id bigint,
  ended_at timestamptz,
  began_at timestamptz NOT NULL,
  internal boolean NOT NULL,
  url text NOT NULL,
  PRIMARY KEY (endpoint_id, ended_at)
);

-- Since when the URL is known to be what it is. If it is NULL, that is since updated_at.
ALTER TABLE endpoints ADD COLUMN url_since timestamptz;

-- It is a trigger so that it works whichever release changes the URL. The writer holds the endpoint's
-- state, so every lease for the old URL began before the clock is read here.
CREATE FUNCTION keep_former_url() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
  NEW.url_since := coalesce(OLD.url_since, OLD.updated_at);
  IF NEW.url = OLD.url THEN
    RETURN NEW;
  END IF;
  INSERT INTO former_urls (endpoint_id, began_at, ended_at, internal, url)
  VALUES (OLD.id, NEW.url_since, clock_timestamp(), OLD.internal, OLD.url)
  RETURNING ended_at INTO NEW.url_since;
  -- A URL can hold a token, so a deleted endpoint keeps none.
  DELETE FROM former_urls
  WHERE endpoint_id = OLD.id
    AND ended_at <= (SELECT ended_at FROM former_urls WHERE endpoint_id = OLD.id
                     ORDER BY ended_at DESC OFFSET CASE NEW.url WHEN '' THEN 0 ELSE 100 END LIMIT 1);
  RETURN NEW;
END $$;
REVOKE ALL ON FUNCTION keep_former_url FROM PUBLIC;

CREATE TRIGGER keep_former_url BEFORE UPDATE ON endpoints
FOR EACH ROW EXECUTE FUNCTION keep_former_url();
