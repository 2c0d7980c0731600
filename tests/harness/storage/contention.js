// Faults of one endpoint, and the order in which tenants are served.

import { firstColumn, hold, storedEndpointId } from "./rows.js";

/** @import { Target } from "./rows.js" */
/** @import { Endpoint } from "./endpoints.js" */

const STEPS = {
  settling: "UPDATE ON postern.deliveries FOR EACH ROW WHEN (true",
  leasing: "UPDATE ON postern.queue FOR EACH ROW WHEN (new.stage = 'leased'",
  readying: "INSERT ON postern.queue FOR EACH ROW WHEN (new.stage = 'ready'",
};

/**
 * Makes the database refuse one step for some of an endpoint's deliveries.
 *
 * @param {Target} target
 * @param {keyof STEPS} step
 * @param {Endpoint} endpoint
 * @param {number[]} sequences
 * @returns {Promise<() => Promise<unknown>>} The cure.
 */
export async function refuseStep({ db }, step, endpoint, sequences) {
  await db.query(`
    CREATE FUNCTION public.refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no'; END $$;
    CREATE TRIGGER refuse BEFORE ${STEPS[step]} AND new.endpoint_id = ${storedEndpointId(endpoint)}
      AND new.sequence IN (${sequences})) EXECUTE FUNCTION public.refuse()`);
  // Dropping the trigger would need a lock that the failing work keeps taking.
  return () =>
    db.query(`CREATE OR REPLACE FUNCTION public.refuse() RETURNS trigger
              LANGUAGE plpgsql AS 'BEGIN RETURN new; END'`);
}

/**
 * Makes the fan-out to an endpoint take as long as the test likes, without its meeting a lock.
 *
 * @param {Target} target
 * @param {Endpoint} endpoint
 * @returns {Promise<{began: () => Promise<boolean>, end: () => Promise<unknown>}>}
 */
export async function stallFanOut({ db }, endpoint) {
  await db.query(`
    CREATE SEQUENCE public.stalls;
    CREATE TABLE public.stalling AS SELECT;
    CREATE FUNCTION public.stall() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      PERFORM nextval('public.stalls');
      WHILE EXISTS (SELECT FROM public.stalling) LOOP PERFORM pg_sleep(0.02); END LOOP;
      RETURN new;
    END $$;
    CREATE TRIGGER stall BEFORE ${STEPS.readying} AND new.endpoint_id = ${storedEndpointId(endpoint)})
      EXECUTE FUNCTION public.stall()`);
  return {
    began: () => db.value("SELECT is_called FROM public.stalls"),
    end: () => db.query("DELETE FROM public.stalling"),
  };
}

/**
 * @param {Target} target
 * @returns {Promise<() => Promise<string[]>>} Gives the endpoint of each delivery that has been made
 *   ready since, in order.
 */
export async function watchReadying({ db }) {
  await db.query(`
    CREATE TABLE public.readied (n serial, endpoint_id text);
    CREATE FUNCTION public.note_ready() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      INSERT INTO public.readied (endpoint_id) VALUES ('ep_' || lpad(to_hex(new.endpoint_id), 16, '0'));
      RETURN NULL;
    END $$;
    CREATE TRIGGER note_ready AFTER ${STEPS.readying}) EXECUTE FUNCTION public.note_ready()`);
  return () => firstColumn(db.query("SELECT endpoint_id FROM public.readied ORDER BY n"));
}

/**
 * @param {Target} target
 * @returns {Promise<() => Promise<("fan-out" | "report" | "alone")[]>>} Gives, for each delivery
 *   leased since, what else its transaction did.
 */
export async function watchLeasing({ db }) {
  await db.query(`
    CREATE TABLE public.steps (step text, transaction xid8 DEFAULT pg_current_xact_id());
    CREATE FUNCTION public.note_step() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      INSERT INTO public.steps VALUES (TG_NAME);
      RETURN NULL;
    END $$;
    CREATE TRIGGER "fan-out" AFTER ${STEPS.readying}) EXECUTE FUNCTION public.note_step();
    CREATE TRIGGER report AFTER ${STEPS.settling}) EXECUTE FUNCTION public.note_step();
    CREATE TRIGGER lease AFTER ${STEPS.leasing}) EXECUTE FUNCTION public.note_step()`);
  return () =>
    firstColumn(
      db.query(`
        SELECT coalesce((SELECT min(step) FROM public.steps
                         WHERE transaction = lease.transaction AND step <> 'lease'), 'alone')
        FROM public.steps lease WHERE step = 'lease'`),
    );
}

/**
 * @param {Target} target
 * @returns {Promise<(tenant: string) => Promise<number>>} Gives how many statements had tried to
 *   store events when a tenant's first one was stored. Those that failed count too.
 */
export async function watchEmitTries({ db }) {
  await db.query(`
    CREATE SEQUENCE public.tries;
    CREATE TABLE public.stored_after (tenant text, tries integer);
    CREATE FUNCTION public.note_try() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      IF TG_LEVEL = 'STATEMENT' THEN PERFORM nextval('public.tries');
      ELSE INSERT INTO public.stored_after VALUES (new.tenant, currval('public.tries')); END IF;
      RETURN NULL;
    END $$;
    CREATE TRIGGER note_try BEFORE INSERT ON postern.events EXECUTE FUNCTION public.note_try();
    CREATE TRIGGER note_stored AFTER INSERT ON postern.events FOR EACH ROW
      EXECUTE FUNCTION public.note_try()`);
  return (tenant) =>
    db.value("SELECT min(tries) FROM public.stored_after WHERE tenant = $1", [tenant]);
}

/**
 * @param {Target} target
 * @returns {Promise<number>} How many endpoints a lease has to look at.
 */
export const countRunnable = ({ db }) => db.count("postern.lanes WHERE run_at < 'infinity'");

/**
 * @param {Target} target
 * @param {string} tenantKey
 * @returns {Promise<number>} How many of a tenant's endpoints a lease would look at before the
 *   tenant's rate limit has room.
 */
export const countRunnableTooSoon = ({ db }, tenantKey) =>
  db.value(
    `SELECT count(*)::int FROM postern.lanes JOIN postern.tenants USING (tenant_key)
     WHERE tenant_key = $1 AND run_at < tenants.rate_clock`,
    [tenantKey],
  );

/**
 * Holds each tenant that has an endpoint and whose name begins with `prefix`.
 *
 * @param {Target} target
 * @param {string} prefix
 */
export const holdTenants = ({ db }, prefix) =>
  db.query(
    `INSERT INTO postern.holds (scope) SELECT DISTINCT tenant_key FROM postern.endpoints
     WHERE starts_with(split_part(tenant_key, '/', 2), $1)`,
    [prefix],
  );

/**
 * Makes whoever readies a delivery sleep, which no lock timeout ends.
 *
 * @param {Target} target
 * @returns {Promise<import("pg").Client>} A transaction. They go on when the test ends it.
 */
export async function stallReadying({ db }) {
  await db.query(`
    CREATE FUNCTION public.doze() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      WHILE NOT pg_try_advisory_xact_lock_shared(1) LOOP PERFORM pg_sleep(0.1); END LOOP;
      RETURN new;
    END $$;
    CREATE TRIGGER doze BEFORE ${STEPS.readying}) EXECUTE FUNCTION public.doze()`);
  return hold(db, "SELECT pg_advisory_xact_lock(1)");
}
