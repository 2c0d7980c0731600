// Makes one call of the matrix, and says what is wrong with its outcome.

import { EXTERNAL_ID, FAN_OUT_ERROR, HIDDEN_TYPE, INTERNAL_HOST, LABEL } from "./resources.js";
import { RPCS } from "./rpcs.js";
import { admission, holding, OK, sees } from "./rules.js";

// The cases that this caller tries, each with the status that it must have.
export function casesFor(caller, resources) {
  const cases = Object.entries(RPCS).flatMap(([method, row]) =>
    row.cases(resources).map((it) => {
      const admitted = admission(caller, { ...row, needs: it.needs ?? row.needs });
      const expected = admitted === OK ? (it.status?.(caller) ?? OK) : admitted;
      const reads = row.action === undefined || it.request.dry_run || it.inert?.(caller);
      return { ...it, method, expected, changes: expected === OK && !reads };
    }),
  );
  if (!caller.sampled) return cases;
  return [
    ...new Map(cases.map((it) => [[it.method, it.expected, it.changes].join(), it])).values(),
  ];
}

// The text that no answer to this caller may hold, each with what it would give away.
export function secretsFrom(caller, resources) {
  const { urls, keys, tenants, chains, endpoints, events, deliveries } = resources;
  const secrets = [...keys, ...tenants, ...chains, ...endpoints, ...events, ...deliveries]
    .filter((resource) => !sees(caller, resource))
    .flatMap(({ marks, label }) => marks.map((mark) => [mark, label]));
  secrets.push(...keys.map(({ secret, label }) => [secret, `the secret of ${label}`]));

  if (caller.foreign || holding(caller, ["OPERATE"]) !== OK) {
    for (const { hook, label } of endpoints) {
      if (hook.secret) secrets.push([hook.secret, `the secret of ${label}`]);
    }
  }
  if (caller.foreign || caller.tenant) secrets.push([FAN_OUT_ERROR, "why a fan-out failed"]);
  if (caller.tenant) {
    const ports = [urls.internal, urls.wrongCertificate].map((url) => `:${new URL(url).port}/`);
    for (const mark of [INTERNAL_HOST, ...ports])
      secrets.push([mark, "where an internal endpoint leads"]);
  }
  if (caller.portal) {
    secrets.push([LABEL, "the host's labels"], [EXTERNAL_ID, "the host's name for an endpoint"]);
    secrets.push([HIDDEN_TYPE, "a hidden type"]);
  }
  return secrets;
}

// All the text in a message, that of its bytes included.
function textOf(value) {
  if (typeof value === "string" || Buffer.isBuffer(value)) return `${value}\n`;
  return value && typeof value === "object" ? Object.values(value).map(textOf).join("") : "";
}

async function outcomeOf({ api }, { method, request }) {
  try {
    const answer = await api[method](request);
    return { status: OK, answer, text: textOf(answer) };
  } catch (error) {
    if (!error.status) throw error;
    return { status: error.status, text: error.details };
  }
}

// An answer may repeat what its request said.
function leaksIn(text, { request }, secrets) {
  const said = textOf(request);
  const leaked = secrets.filter(([mark]) => text.includes(mark) && !said.includes(mark));
  return [...new Set(leaked.map(([, what]) => `gave away ${what}`))];
}

const describe = ({ method, on }, faults) => faults.map((fault) => `${method} on ${on}: ${fault}`);

export async function leaksOf(caller, it, secrets) {
  return describe(it, leaksIn((await outcomeOf(caller, it)).text, it, secrets));
}

export async function faultsOf(caller, it, secrets) {
  const { status, answer, text } = await outcomeOf(caller, it);
  const faults = leaksIn(text, it, secrets);
  if (status !== it.expected) {
    faults.push(`${status}, not ${it.expected}${answer ? "" : ` (${text})`}`);
  } else if (answer) {
    const missing = (it.shows ?? []).filter((one) => sees(caller, one) && !text.includes(one.id));
    faults.push(...missing.map(({ label }) => `left out ${label}`));
    try {
      it.check?.(answer, caller);
    } catch (error) {
      faults.push(error.message);
    }
  }
  return describe(it, faults);
}
