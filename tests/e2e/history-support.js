// Words for the tests of history, recovery and control.

import assert from "node:assert/strict";

import { duration, until } from "../harness/index.js";
import { HOUR } from "./support.js";

export const ONCE = { max_attempts: 1, breaker_threshold: 0 };
export const PATIENT = { retry_delays: [duration(HOUR)], breaker_threshold: 0 };
export const EVER = { seconds: 0 };

// Every page of a list.
export async function pagesOf(list, request = {}) {
  const pages = [];
  let page_token = "";
  do {
    const { next_page_token, ...rest } = await list({ ...request, page_token });
    pages.push(Object.values(rest).find(Array.isArray));
    page_token = next_page_token;
  } while (page_token);
  return pages;
}

export const allOf = async (list, request) => (await pagesOf(list, request)).flat();

// Runs a job to its end, and adds up its steps' counts. Zeros are left out.
export async function finish(call, request = {}) {
  const total = {};
  let { resume_token = "" } = request;
  do {
    const { resume_token: next, ...counts } = await call({ ...request, resume_token });
    for (const [name, count] of Object.entries(counts)) {
      if (count > 0) total[name] = (total[name] ?? 0) + count;
    }
    resume_token = next;
  } while (resume_token);
  return total;
}

export const relayed = ({ api }) =>
  until(async () => (await allOf(api.listEvents, { states: ["WAITING"] })).length === 0);

// Waits until an event's verdict for an endpoint has this reason.
export const verdictOn = ({ site, id: endpoint }, id, reason) =>
  until(async () => {
    const verdicts = await allOf(site.api.explainEvent, { id });
    return verdicts.find(
      (verdict) => verdict.endpoint_id === endpoint && verdict.reason === reason,
    );
  }, `the verdict ${reason}`);

// The API as a key of `site`'s environment that is confined to `tenant` sees it.
export async function asTenant(site, tenant) {
  const { secret } = JSON.parse(
    (await cli(site, `keys create --preset admin --json --tenant ${tenant}`)).stdout,
  );
  return site.postern.client(secret);
}

export const cli = ({ postern, key }, line, options) =>
  postern.cli(line.split(" "), { env: { POSTERN_API_KEY: key }, ...options });

// Runs a command that must fail, and returns what it said.
export async function cliError(site, line) {
  const { code, stderr } = await cli(site, line, { check: false });
  assert.equal(code, 1, stderr);
  return stderr;
}

// Starts `call` while another transaction has done `work`, and commits that once the call waits
// for it. `work` is given the site, with that transaction as its database.
export async function racing(site, work, call, meeting = "blockedBy") {
  const rival = await site.db.begin();
  await work({ ...site, db: rival });
  const result = call();
  result.catch(() => {});
  await site.db[meeting](rival);
  await rival.query("COMMIT");
  return result;
}
