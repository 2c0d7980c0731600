import { type EventType, EventType_SchemaMode as Mode, type TypeUse } from "@api/catalog";
import { Key_Permission } from "@api/key";

import { catalog } from "../lib/api";
import { count } from "../lib/format";
import { page } from "../lib/paging";
import { can, ownKey } from "../lib/session";
import { openDialog } from "../ui/dialog";
import { List } from "../ui/list";
import { Badge, Empty, Heading } from "../ui/parts";
import { EndpointLinks } from "./endpoint-links";
import { typeHref } from "./links";
import { TypeEditor } from "./type-editor";

export function Remarks({ type }: { type: EventType }) {
  const { customerVisible, archived, schemaMode, use } = type;
  return (
    <span class="badges wrap">
      {customerVisible && <Badge label="For customers" tone="busy" />}
      {archived && <Badge label="Archived" tone="plain" />}
      {schemaMode === Mode.WARN && <Badge label="Schema warns" tone="plain" />}
      {schemaMode === Mode.ENFORCE && <Badge label="Schema enforced" tone="good" />}
      {use && !use.catalogued && <Badge label="Not catalogued" tone="plain" />}
      {use?.unconsumed && <Badge label="No consumer" tone="warn" />}
    </span>
  );
}

/** The endpoints that get a type. */
export function Consumers({ use, most }: { use: TypeUse; most?: number }) {
  return <EndpointLinks ids={use.consumers.slice(0, most)} total={Number(use.consumerCount)} />;
}

export function TypesPage() {
  const withUse = !ownKey().tenant;
  const operator = can(Key_Permission.OPERATE);
  return (
    <>
      <Heading title="Event types" about="The catalogue. Portals show those marked for customers.">
        {operator && (
          <button class="primary" onClick={() => openDialog(<TypeEditor />)}>
            Add type
          </button>
        )}
      </Heading>
      <div class="card">
        <List
          every={15_000}
          load={async (paging, call) => {
            const found = await catalog.listTypes({ withUse, ...paging }, call);
            return page(found.types, found);
          }}
          id={(row) => row.name}
          href={(row) => typeHref(row.name)}
          columns={[
            { label: "Type", cell: (row) => row.name },
            { label: "Description", cell: (row) => row.description },
            { label: "Notes", cell: (row) => <Remarks type={row} /> },
            withUse && {
              label: "Events",
              cell: (row) => count(row.use?.events ?? 0),
              class: "end",
            },
            withUse && {
              label: "Endpoints",
              cell: (row) => row.use && <Consumers use={row.use} most={2} />,
              class: "wide",
            },
            operator && {
              label: "",
              cell: (row) => (
                <button onClick={() => openDialog(<TypeEditor type={row} />)}>Edit</button>
              ),
              class: "end",
            },
          ]}
          empty={
            <Empty title="No event types yet">
              <p>A type is listed once it has been described or emitted.</p>
            </Empty>
          }
        />
      </div>
    </>
  );
}
