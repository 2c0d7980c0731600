import { Key_Permission } from "@api/key";
import type { Tenant } from "@api/tenant";
import { Link, Redirect } from "wouter-preact";

import { endpoints } from "../lib/api";
import { count } from "../lib/format";
import { page } from "../lib/paging";
import { useParams, withParams } from "../lib/params";
import { useQuery } from "../lib/query";
import { can, ownKey } from "../lib/session";
import { endpointTable } from "../views/endpoint-list";
import { toast } from "../ui/action";
import { FormDialog, openDialog } from "../ui/dialog";
import { List } from "../ui/list";
import { Loaded } from "../ui/loaded";
import { Badge, Card, Chips, Empty, Fact, Facts, Heading, Time } from "../ui/parts";
import { tenants } from "./api";
import { tenantHref } from "./links";
import { EndLinkButton, PortalLinkDialog } from "./portal-link";
import { registration, TenantEditor } from "./tenant-editor";

const canRegister = () => can(Key_Permission.MANAGE_ENDPOINTS) && !ownKey().tenant;

const limitText = ({ rateLimit }: Tenant) => (rateLimit ? `${count(rateLimit)} a second` : "None");

export function TenantsPage() {
  return (
    <>
      <Heading
        title="Tenants"
        about="The customers that are registered. Others can have events too: search for them by id."
      >
        {canRegister() && (
          <button class="primary" onClick={() => openDialog(<TenantEditor />)}>
            Register tenant
          </button>
        )}
      </Heading>
      <div class="card">
        <List
          every={10_000}
          load={async (paging, call) => {
            const found = await tenants.listTenants(paging, call);
            return page(found.tenants, found);
          }}
          id={(row) => row.id}
          href={(row) => tenantHref(row.id)}
          columns={[
            { label: "Tenant", cell: (row) => row.id },
            { label: "Name", cell: (row) => row.name },
            { label: "Contact", cell: (row) => row.contactEmail },
            { label: "Rate limit", cell: limitText, class: "end" },
            { label: "Registered", cell: (row) => <Time at={row.createdAt} />, class: "end" },
          ]}
          empty={
            <Empty title="No tenant is registered">
              <p>Register one to give it a name, a contact or a rate limit.</p>
            </Empty>
          }
        />
      </div>
    </>
  );
}

function UnregisterDialog({ id }: { id: string }) {
  const unregister = async () => {
    await tenants.deleteTenant({ id });
    toast("It is no longer registered.");
  };
  return (
    <FormDialog title="Unregister this tenant?" verb="Unregister" dangerous submit={unregister}>
      <p>
        <strong>{id}</strong> loses its name, contact, rate limit and metadata, and its application
        in the Svix API. It keeps its endpoints and events, and they go on being sent.
      </p>
    </FormDialog>
  );
}

function Actions({ id, tenant }: { id: string; tenant?: Tenant }) {
  return (
    <>
      {can(Key_Permission.MANAGE_ENDPOINTS) && (
        <button onClick={() => openDialog(<PortalLinkDialog tenant={id} />)}>Portal link</button>
      )}
      <EndLinkButton />
      {canRegister() && (
        <button onClick={() => openDialog(<TenantEditor id={id} tenant={tenant} />)}>
          {tenant ? "Edit" : "Register"}
        </button>
      )}
      {canRegister() && tenant && (
        <button class="danger" onClick={() => openDialog(<UnregisterDialog id={id} />)}>
          Unregister
        </button>
      )}
    </>
  );
}

function Details({ id, tenant }: { id: string; tenant?: Tenant }) {
  const metadata = Object.entries(tenant?.metadata ?? {}).map((pair) => pair.join("="));
  return (
    <div class="card">
      <Facts>
        <Fact name="Contact">{tenant?.contactEmail || "None, so nobody is told of failures"}</Fact>
        <Fact name="Rate limit">{tenant && limitText(tenant)}</Fact>
        <Fact name="Metadata">{metadata.length > 0 && <Chips items={metadata.sort()} />}</Fact>
        <Fact name="Registered">{tenant && <Time at={tenant.createdAt} exact />}</Fact>
        <Fact name="See its">
          <span class="links">
            <Link href={withParams("/events", { tenant: id })}>events</Link>
            <Link href={withParams("/deliveries", { tenant: id })}>deliveries</Link>
            <Link href={withParams("/channels", { tenant: id })}>channels</Link>
          </span>
        </Fact>
      </Facts>
    </div>
  );
}

export function TenantPage() {
  const { tenant: id = "" } = useParams();
  const query = useQuery(id, (call) => registration(id, call), 10_000);
  if (!id) return <Redirect to="/tenants" replace />;
  return (
    <Loaded query={query}>
      {(tenant) => (
        <>
          <Heading
            title={id}
            about={tenant?.name}
            back={{ href: "/tenants", label: "Tenants" }}
            badge={!tenant && <Badge label="Not registered" tone="plain" />}
          >
            <Actions id={id} tenant={tenant ?? undefined} />
          </Heading>
          <Details id={id} tenant={tenant ?? undefined} />
          <Card title="Endpoints">
            <List
              {...endpointTable(false)}
              unfiltered
              load={async (paging, call) => {
                const found = await endpoints.listEndpoints({ tenant: id, ...paging }, call);
                return page(found.endpoints, found);
              }}
              empty={<Empty title="It has no endpoints" />}
            />
          </Card>
        </>
      )}
    </Loaded>
  );
}
