// Writes deliveries straight into the tables, since making millions the usual way takes minutes.

/** @typedef {"delivered" | "waiting" | "ready"} State */

/**
 * One row for each delivery, from the last hour, in the order in which they would have been made.
 *
 * @param {number} each
 */
const rows = (each) => `
  generate_series(1, ${each}) n, LATERAL (
    SELECT endpoint_id, tenant, to_timestamp(micros / 1e6::float8) AS at,
           (lpad(to_hex(micros), 14, '0') || lpad(to_hex(endpoint_id), 18, '0'))::uuid AS event_id
    FROM (SELECT *, ${(Date.now() - 3_600_000) * 1000} + n * ${Math.floor(3e9 / each)}::bigint + position AS micros
          FROM public.seeded OFFSET 0) endpoint) seed`;

/**
 * Gives each endpoint its first deliveries, one event apiece.
 *
 * @param {import("./rows.js").Target} target
 * @param {object} deliveries
 * @param {string} deliveries.prefix Picks the endpoints, by how their tenants' names begin.
 * @param {number} deliveries.each
 * @param {State} deliveries.state
 * @param {{sql: string, params: unknown[], bytes: number}} deliveries.payload Its SQL may use `n`,
 *   which numbers an endpoint's deliveries.
 */
export async function seedDeliveries({ db }, { prefix, each, state, payload }) {
  await db.query(`
    CREATE TABLE public.seeded AS
    SELECT id AS endpoint_id, split_part(tenant_key, '/', 2) AS tenant, row_number() OVER () AS position
    FROM postern.endpoints WHERE starts_with(tenant_key, 'default/${prefix}')`);
  const from = rows(each);
  const [delivered, waiting, ready] = ["delivered", "waiting", "ready"].map((is) => state === is);

  const statements = [
    delivered
      ? `INSERT INTO postern.deliveries (endpoint_id, sequence, event_id, created_at, bare_payload,
           event_id_as_id, settled_at, started_at, duration_ms, status_code, response, attempts)
         SELECT endpoint_id, n, event_id, at, false, false, at, at, 1, 200, '', 1 FROM ${from}`
      : `INSERT INTO postern.deliveries (endpoint_id, sequence, event_id, created_at, bare_payload,
           event_id_as_id)
         SELECT endpoint_id, n, event_id, at, false, false FROM ${from}`,
    `INSERT INTO postern.sequences (endpoint_id, last) SELECT endpoint_id, ${each} FROM public.seeded
     ON CONFLICT (endpoint_id) DO UPDATE SET last = excluded.last`,
  ];
  if (!delivered) {
    statements.push(
      `INSERT INTO postern.queue (stage, endpoint_id, sequence, event_id, token, queued_at, due_at,
         attempts, payload_bytes, bare_payload, event_id_as_id, redacted, own)
       SELECT '${state}', endpoint_id, n, event_id, 0, at, ${waiting ? "at + '1 day'" : "NULL"},
              ${waiting ? 1 : 0}, ${payload.bytes}, false, false, false, false FROM ${from}`,
      `UPDATE postern.lanes SET owed = ${each} ${ready ? `, ready = ${each}, head = 1, run_at = now()` : ""}
       WHERE endpoint_id IN (SELECT endpoint_id FROM public.seeded)`,
    );
  }
  if (waiting) {
    statements.push(
      `INSERT INTO postern.attempts (endpoint_id, sequence, number, duration_ms, started_at,
         status_code, error, response)
       SELECT endpoint_id, n, 1, 1, at, 500, 'HTTP 500', '' FROM ${from}`,
    );
  }
  await Promise.all([
    db.query(
      `INSERT INTO postern.events (id, environment, tenant, type, payload)
       SELECT event_id, 'default', tenant, 'invoice.paid', ${payload.sql} FROM ${from}`,
      payload.params,
    ),
    ...statements.map((statement) => db.query(statement)),
  ]);
  await db.query("DROP TABLE public.seeded");
}
