import { type AuditChain, type AuditFault, AuditFault_Reason } from "@api/audit_chain";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { useState } from "preact/hooks";

import { describe } from "../lib/errors";
import { count, plural, sentence } from "../lib/format";
import { gather, page } from "../lib/paging";
import { withParams } from "../lib/params";
import { useQuery } from "../lib/query";
import { ownKey } from "../lib/session";
import { Loaded } from "../ui/loaded";
import { Badge, Card, Time } from "../ui/parts";
import { Table } from "../ui/table";
import { chains } from "./api";
import { useVerifier, type Verification } from "./audit-verifier";

const LISTED = 2000;

type States = ReadonlyMap<string, Verification>;

// The signer may have seen a fault that is no longer there, and that still matters.
function faultOf(chain: AuditChain, states: States): AuditFault | undefined {
  return states.get(chain.scope)?.fault ?? chain.fault;
}

function Broken({ fault }: { fault: AuditFault }) {
  return (
    <>
      <Badge label={`Broken at entry ${count(fault.sequence)}`} tone="bad" />
      <span>{fault.detail || sentence(AuditFault_Reason[fault.reason])}</span>
    </>
  );
}

function Verdict({ chain, states }: { chain: AuditChain; states: States }) {
  const state = states.get(chain.scope);
  const fault = faultOf(chain, states);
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

/** Says how many chains the verdict covers, since the table shows only some. */
function Summary({ rows, states }: { rows: AuditChain[]; states: States }) {
  const broken = rows.filter((chain) => faultOf(chain, states)).length;
  const sound = rows.filter((chain) => {
    const state = states.get(chain.scope);
    return state?.finished && !state.error && !faultOf(chain, states);
  }).length;
  const rest = rows.length - sound - broken;
  return (
    <p class="inset" role="status">
      {count(sound)} of {plural(rows.length, "chain")} verified.
      {broken > 0 && <strong> {count(broken)} broken.</strong>}
      {rest > 0 && ` ${count(rest)} not checked yet.`}
    </p>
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
  const { states, busy, ask } = useVerifier(rows);
  const rank = (chain: AuditChain) => Number(!faultOf(chain, states));
  const verdict = (chain: AuditChain) => (
    <span class="verdict">
      <Verdict chain={chain} states={states} />
      <button class="small" onClick={() => ask([chain])}>
        Verify
      </button>
    </span>
  );
  const aside = query.data && (
    <>
      {next && <small>There are more chains. Filter by scope for another.</small>}
      {rows.length > 1 && (
        <button class="small" aria-disabled={busy} onClick={() => busy || ask(rows)}>
          Verify all
        </button>
      )}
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
            <>
              <Summary rows={rows} states={states} />
              <Table
                rows={rows.toSorted((a, b) => rank(a) - rank(b)).slice(0, shown)}
                id={(row) => row.scope}
                href={(row) => withParams("/audit", { scope: row.scope })}
                columns={[
                  { label: "Chain", cell: (row) => row.scope },
                  { label: "Entries", cell: (row) => count(row.sequence), class: "end" },
                  { label: "Last signed", cell: (row) => <Signed chain={row} /> },
                  { label: "State", cell: verdict, class: "prose" },
                ]}
              />
            </>
          )
        }
      </Loaded>
    </Card>
  );
}
