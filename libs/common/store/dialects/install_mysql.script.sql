-- Text columns have no length, because outside strict mode MySQL would cut a value without a word.
CREATE TABLE IF NOT EXISTS postern_outbox (
  position BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  event_id VARCHAR(64) NOT NULL DEFAULT (LOWER(CONCAT(
    'evt_', LPAD(HEX(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))), 14, '0'),
    LEFT(SHA2(CONCAT(UUID(), RAND()), 256), 18)))),
  type TEXT NOT NULL,
  payload LONGTEXT NOT NULL,
  tenant TEXT,
  idempotency_key TEXT,
  ordering_key TEXT,
  deliver_at DATETIME(6) COMMENT 'UTC',
  expires_at DATETIME(6) COMMENT 'UTC',
  redact TEXT COMMENT 'A JSON array',
  channels TEXT COMMENT 'A JSON array',
  traceparent TEXT,
  environment TEXT
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
