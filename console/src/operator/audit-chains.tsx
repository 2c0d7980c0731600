import { type AuditChain, type AuditFault, AuditFault_Reason } from "@api/audit_chain";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { useEffect, useState } from "preact/hooks";

import { describe } from "../lib/errors";
import { count, plural, sentence } from "../lib/format";
import { gather, page } from "../lib/paging";
import { withParams } from "../lib/params";
import { type Call, useQuery } from "../lib/query";
import { ownKey } from "../lib/session";
import { Loaded } from "../ui/loaded";
import { Badge, Card, Time } from "../ui/parts";
import { Table } from "../ui/table";
import { chains } from "./api";

const LISTED = 2000;

// A chain this short is cheap enough to verify whenever it is shown.
const VERIFIED_UNASKED = 5000;

interface Verification {
  through: bigint;
  finished?: boolean;
  fault?: AuditFault;
  error?: unknown;
}

async function verify(scope: string, call: Call, report: (state: Verification) => void) {
  let through = 0n;
  try {
    for (let more = true; more;) {
      const step = await chains.verifyAuditChain({ scope, from: through }, call);
      through = step.verifiedThrough;
      more = step.more && !step.fault;
      report({ through, fault: step.fault, finished: !more });
    }
  } catch (error) {
    if (!call.signal.aborted) report({ through, error, finished: true });
  }
}

function Broken({ fault }: { fault: AuditFault }) {
  return (
    <>
      <Badge label={`Broken at entry ${count(fault.sequence)}`} tone="bad" />
      <span>{fault.detail || sentence(AuditFault_Reason[fault.reason])}</span>
    </>
  );
}

function Verdict({ chain, state }: { chain: AuditChain; state?: Verification }) {
  // The signer may have seen a fault that is no longer there, and that still matters.
  const fault = state?.fault ?? chain.fault;
  if (state && !state.finished) {
    return (
      <progress aria-label="Verifying" value={Number(state.through)} max={Number(chain.sequence)} />
    );
  }
  if (fault) return <Broken fault={fault} />;
  if (!state) return <Badge label="Not verified" tone="plain" />;
  if (state.error) return <span>Could not verify it: {describe(state.error)}</span>;
  return (
    <>
      <Badge label={`Verified through entry ${count(state.through)}`} tone="good" />
      {chain.archivedThrough > 0 && (
        <span>
          Entries through {count(chain.archivedThrough)} are archived, and were not checked.
        </span>
      )}
    </>
  );
}

function ChainState({ chain }: { chain: AuditChain }) {
  const { scope, sequence } = chain;
  const [state, setState] = useState<Verification>();
  const [asked, setAsked] = useState(0);
  const unasked = sequence <= VERIFIED_UNASKED ? sequence : undefined;
  useEffect(() => {
    if (!asked && unasked === undefined) return;
    const control = new AbortController();
    void verify(scope, { signal: control.signal }, setState);
    return () => control.abort();
  }, [scope, asked, unasked]);
  const again = () => {
    setState({ through: 0n });
    setAsked(asked + 1);
  };
  return (
    <span class="verdict">
      <Verdict chain={chain} state={state} />
      <button class="small" onClick={again}>
        Verify
      </button>
    </span>
  );
}

function Signed({ chain: { checkpoint } }: { chain: AuditChain }) {
  if (!checkpoint) return <span class="muted">None yet</span>;
  return (
    <span>
      Entry {count(checkpoint.sequence)},{" "}
      <Time at={timestampFromMs(Number(checkpoint.signedAt / 1000n))} />
    </span>
  );
}

/** The environment's chains, broken ones first. */
export function Chains({ scope }: { scope?: string }) {
  const [shown, setShown] = useState(4);
  const request = { environment: ownKey().environment, scopes: scope ? [scope] : [] };
  const query = useQuery(
    request,
    (call) =>
      gather(async (paging) => {
        const found = await chains.listAuditChains({ ...request, ...paging }, call);
        return page(found.chains, found);
      }, LISTED),
    15_000,
  );
  const { rows = [], next } = query.data ?? {};
  const total = plural(rows.length, "chain");
  const aside = query.data && (
    <>
      <small>{next ? `The first ${total}. Filter by scope for another.` : total}</small>
      {rows.length > shown && (
        <button class="small" onClick={() => setShown(shown + 20)}>
          Show more
        </button>
      )}
    </>
  );
  return (
    <Card title="Verification" aside={aside}>
      <Loaded query={query}>
        {() =>
          rows.length === 0 ? (
            <p class="inset muted">There is no chain to verify.</p>
          ) : (
            <Table
              rows={rows.toSorted((a, b) => Number(!a.fault) - Number(!b.fault)).slice(0, shown)}
              id={(row) => row.scope}
              href={(row) => withParams("/audit", { scope: row.scope })}
              columns={[
                { label: "Chain", cell: (row) => row.scope },
                { label: "Entries", cell: (row) => count(row.sequence), class: "end" },
                { label: "Last signed", cell: (row) => <Signed chain={row} /> },
                { label: "State", cell: (row) => <ChainState chain={row} />, class: "prose" },
              ]}
            />
          )
        }
      </Loaded>
    </Card>
  );
}
