-- The master keys that services have been set to seal with. The one that was
-- chosen last is current. No key is here, only the ids of libs/common/crypto/keyring.h.
CREATE TABLE master_keys (
  id bytea PRIMARY KEY,
  chosen_at timestamptz NOT NULL,
  -- An operator has said that it is lost, so services start without it.
  forgotten boolean NOT NULL
);

-- The id of the key that sealed each endpoint's secrets.
CREATE INDEX endpoints_by_master_key ON endpoints (substr(secrets, 2, 4), id)
  WHERE substr(secrets, 2, 4) IS NOT NULL AND deleted_at IS NULL;
