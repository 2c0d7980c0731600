import { count } from "../lib/format";
import { page } from "../lib/paging";
import { Action } from "../ui/action";
import { openDialog } from "../ui/dialog";
import { List } from "../ui/list";
import { Empty, Heading, Time } from "../ui/parts";
import { deadLetters } from "./api";
import { INVALID_ROW, RequeueAllDialog } from "./requeue-all";

export function RequeueButton({ eventId, type }: { eventId: string; type: string }) {
  if (type === INVALID_ROW) return null;
  return (
    <Action run={() => deadLetters.requeueDeadLetter({ eventId })} done="Back in the outbox.">
      Requeue
    </Action>
  );
}

export function DeadLettersPage() {
  return (
    <>
      <Heading
        title="Dead letters"
        about="Events that could not be fanned out, broke their schema, or were refused from a source. Mend the cause, then requeue them."
      >
        <button onClick={() => openDialog(<RequeueAllDialog />)}>Requeue all</button>
      </Heading>
      <div class="card">
        <List
          load={async (paging, call) => {
            const found = await deadLetters.listDeadLetters(paging, call);
            return page(found.deadLetters, found);
          }}
          id={(row) => row.eventId}
          href={(row) => `/events/${row.eventId}`}
          columns={[
            { label: "Type", cell: (row) => row.type },
            { label: "Tenant", cell: (row) => row.tenant },
            { label: "Last error", cell: (row) => row.lastError, class: "prose" },
            { label: "Attempts", cell: (row) => count(row.attempts), class: "end" },
            { label: "Given up", cell: (row) => <Time at={row.deadAt} />, class: "end" },
            { label: "", cell: (row) => <RequeueButton {...row} />, class: "end" },
          ]}
          empty={
            <Empty title="No dead letters">
              <p>Deliveries that a receiver failed are under Deliveries, not here.</p>
            </Empty>
          }
        />
      </div>
    </>
  );
}
