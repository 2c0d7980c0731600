import { Key_Permission } from "@api/key";

import { kindOf } from "../kinds";
import { endpoints } from "../lib/api";
import { page } from "../lib/paging";
import { can } from "../lib/session";
import type { EndpointParts } from "../views/endpoint";
import { endpointTable } from "../views/endpoint-list";
import { openDialog } from "../ui/dialog";
import { List } from "../ui/list";
import { Empty, Fact, Heading } from "../ui/parts";
import { Editor } from "./editor";

export const PARTS: EndpointParts = {
  editor: (endpoint) => <Editor endpoint={endpoint} />,
  settings: (endpoint) => <Fact name="Kind">{kindOf(endpoint).label}</Fact>,
};

export function EndpointsPage() {
  const mayAdd = can(Key_Permission.MANAGE_ENDPOINTS);
  return (
    <>
      <Heading title="Endpoints" about="Where your webhooks are sent.">
        {mayAdd && (
          <button class="primary" onClick={() => openDialog(<Editor />)}>
            Add endpoint
          </button>
        )}
      </Heading>
      <div class="card">
        <List
          {...endpointTable(false)}
          load={async (paging, call) => {
            const found = await endpoints.listEndpoints(paging, call);
            return page(found.endpoints, found);
          }}
          empty={
            <Empty title="No endpoints yet">
              {mayAdd && (
                <p>Add the URL of your receiver, choose its events, and send it a test.</p>
              )}
            </Empty>
          }
        />
      </div>
    </>
  );
}
