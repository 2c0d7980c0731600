// Has the server verify chains, one after another.

import type { AuditChain, AuditFault } from "@api/audit_chain";
import { useLayoutEffect, useState } from "preact/hooks";

import type { Call } from "../lib/query";
import { chains } from "./api";

// A chain this short is cheap enough to verify unasked, until such chains come to the second number.
const SHORT_CHAIN = 5000;
const ENTRIES_UNASKED = 100_000;

export interface Verification {
  /** The chain's length when this began. */
  of: bigint;
  through: bigint;
  finished?: boolean;
  fault?: AuditFault;
  error?: unknown;
}

type Report = (state: Verification) => void;

async function verify(scope: string, of: bigint, call: Call, report: Report) {
  let through = 0n;
  try {
    for (let more = true; more;) {
      const step = await chains.verifyAuditChain({ scope, from: through }, call);
      through = step.verifiedThrough;
      more = step.more && !step.fault;
      report({ of, through, fault: step.fault, finished: !more });
    }
  } catch (error) {
    if (!call.signal.aborted) report({ of, through, error, finished: true });
  }
}

function cheapOnes(all: AuditChain[]): AuditChain[] {
  let entries = 0;
  return all
    .filter(({ sequence }) => sequence <= SHORT_CHAIN)
    .filter(({ sequence }) => (entries += Number(sequence)) <= ENTRIES_UNASKED);
}

/** Verifies the short chains whenever they have grown, and any others that are asked for. */
export function useVerifier(all: AuditChain[]) {
  const [states, setStates] = useState<ReadonlyMap<string, Verification>>(new Map());
  const unfinished = ({ scope }: AuditChain) => states.has(scope) && !states.get(scope)?.finished;
  const next =
    all.find(unfinished) ?? cheapOnes(all).find((it) => states.get(it.scope)?.of !== it.sequence);
  const scope = next?.scope;
  // A long chain that grows meanwhile is not begun again.
  const of = next && (unfinished(next) ? states.get(next.scope)?.of : next.sequence);

  useLayoutEffect(() => {
    if (scope === undefined || of === undefined) return;
    const control = new AbortController();
    const report: Report = (state) => setStates((before) => new Map(before).set(scope, state));
    void verify(scope, of, { signal: control.signal }, report);
    return () => control.abort();
  }, [scope, of]);

  const ask = (asked: AuditChain[]) => {
    const fresh = asked.map((it) => [it.scope, { of: it.sequence, through: 0n }] as const);
    setStates((before) => new Map([...before, ...fresh]));
  };
  return { states, busy: !!next, ask };
}
