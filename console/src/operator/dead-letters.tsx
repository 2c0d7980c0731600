import { count } from "../lib/format";
import { page } from "../lib/paging";
import { Action } from "../ui/action";
import { List } from "../ui/list";
import { Empty, Heading, Time } from "../ui/parts";
import { deadLetters } from "./api";

// It only keeps the text of a source's row that is no valid event, so it cannot be delivered.
const INVALID_ROW = "postern.source.invalid_row";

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
        about="Events that could not be fanned out, or that came from a source and were refused. Mend the cause, then requeue them."
      />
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
