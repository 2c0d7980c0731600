// The counts of usage and traffic, on days that a test cannot wait for.

/** @import { Target } from "./rows.js" */

/**
 * Counts one event for every combination of these.
 *
 * @param {Target} target
 * @param {{days: string[], environments: string[], tenants: string[], types: string[]}} each
 */
export const recordUsage = ({ db }, { days, environments, tenants, types }) =>
  db.query(
    `INSERT INTO postern.usage (day, tenant_key, type, events, deliveries)
     SELECT day, environment || '/' || tenant, type, 1, 0
     FROM unnest($1::date[]) day, unnest($2::text[]) environment, unnest($3::text[]) tenant,
          unnest($4::text[]) type`,
    [days, environments, tenants, types],
  );

/**
 * Writes three counts of attempts for the minute that was `days` ago.
 *
 * @param {Required<Target>} target
 * @param {number} days
 */
export const oldTraffic = ({ db, environment }, days) =>
  db.query(
    `INSERT INTO postern.traffic (minute, environment, band, attempts)
     SELECT date_trunc('minute', now()) - $2 * interval '1 day', $1, band, 1
     FROM generate_series(-1, 1) band`,
    [environment, days],
  );
