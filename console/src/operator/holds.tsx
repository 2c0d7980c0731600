import { type Hold, Hold_Scope } from "@api/control";
import type { Endpoint } from "@api/endpoint";
import { Key_Permission } from "@api/key";

import { gather, page } from "../lib/paging";
import { useQuery } from "../lib/query";
import { can } from "../lib/session";
import { toast } from "../ui/action";
import { FormDialog, openDialog } from "../ui/dialog";
import { Notice, Time } from "../ui/parts";
import { control } from "./api";

const { OPERATE, OPERATE_INSTALLATION } = Key_Permission;

function covered({ scope, tenant }: Hold): string {
  return scope === Hold_Scope.TENANT ? tenant : `the ${Hold_Scope[scope].toLowerCase()}`;
}

function Since({ hold }: { hold: Hold }) {
  return (
    <>
      For {covered(hold)}, since <Time at={hold.heldAt} />
      {hold.reason ? `: ${hold.reason}` : "."}
    </>
  );
}

function ReleaseDialog({ hold }: { hold: Hold }) {
  const release = async () => {
    await control.releaseHold({ scope: hold.scope, tenant: hold.tenant });
    toast("Released.");
  };
  return (
    <FormDialog title="Release this hold?" verb="Release" submit={release}>
      <p>
        <Since hold={hold} />
      </p>
      <p>Sending goes on to every endpoint that it covers, unless something else blocks one.</p>
    </FormDialog>
  );
}

function Release({ hold }: { hold: Hold }) {
  if (hold.scope === Hold_Scope.INSTALLATION && !can(OPERATE_INSTALLATION)) return null;
  return (
    <button onClick={() => openDialog(<ReleaseDialog hold={hold} />)}>Release the hold</button>
  );
}

/** The first `most` holds, widest first. */
function useHolds(most: number) {
  return useQuery(
    most,
    (call) =>
      gather(async (paging) => {
        const found = await control.listHolds(paging, call);
        return page(found.holds, found);
      }, most),
    5000,
  ).data;
}

function ReleaseWidest({ tenant }: { tenant: string }) {
  const covers = (hold: Hold) => hold.scope !== Hold_Scope.TENANT || hold.tenant === tenant;
  const hold = useHolds(2000)?.rows.find(covers);
  return hold ? <Release hold={hold} /> : null;
}

/** The button that releases the widest hold on an endpoint, if the key may. */
export function ReleaseForEndpoint({ endpoint }: { endpoint: Endpoint }) {
  return can(OPERATE) ? <ReleaseWidest tenant={endpoint.tenant} /> : null;
}

export function Holds() {
  const { rows = [], next } = useHolds(3) ?? {};
  return (
    <>
      {rows.map((hold) => (
        <Notice
          key={`${hold.scope} ${hold.tenant}`}
          tone="warn"
          title="Sending is on hold"
          action={<Release hold={hold} />}
        >
          <Since hold={hold} />
        </Notice>
      ))}
      {next && <p class="muted">There are more holds than these.</p>}
    </>
  );
}
