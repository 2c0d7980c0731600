-- The SHA-256 of each migration's file, by which the migrator notices that one was edited.
ALTER TABLE migrations ADD COLUMN checksum text;

UPDATE migrations SET checksum = released.checksum
FROM (VALUES
  ('0001_events', '1268f8425bde1601405eec8ae262ddd24d5f08a9dede1794fc7146953e862cbc'),
  ('0002_emit', '11dc644e6f2636090f249efabfd6d8855fa0a85b3c5c042ca8d7f4a1d629400d'),
  ('0003_endpoints', 'd78ca5d3006345dbe54607c4ed29fe788982301e5cd42c897b6ff05fbf7f8e7f'),
  ('0004_deliveries', '5f4ff86a83878836e3e3b00b9fd8d0ef641ccc48e541cabaed4283eae33079ca'),
  ('0005_upkeep', '0be6a8263893630db157c21bc30ee6acae621cde7421a9d63724285b7b12da8c'),
  ('0006_master_keys', '933849805f433999457caac63bad9918553c6330d1141176365b87c24314171e'),
  ('0007_nonces', 'a2243b89955614f0a0071b7c8916dbb5c1a6cbdbd264ec4da1e3c73301dccf32'),
  ('0008_audit', '41997fe768eb362a67fcb9dabafe0a0ef3117c24a6dc7ee5281ca41fdc53ff88')
) AS released(name, checksum)
WHERE migrations.name = released.name;
