import { Key_Permission } from "@api/key";
import type { ComponentChildren } from "preact";
import { Redirect, Route, Switch } from "wouter-preact";

import { can } from "../lib/session";
import { DeliveryPage } from "../views/delivery";
import { DeliveriesPage } from "../views/delivery-list";
import { EndpointPage } from "../views/endpoint";
import { NoSuchPage } from "../ui/frame";
import { Empty } from "../ui/parts";
import { AuditPage } from "./audit";
import { ChannelsPage } from "./channels";
import { DeadLettersPage } from "./dead-letters";
import { EndpointsPage, PARTS } from "./endpoints";
import { EventPage } from "./event";
import { EventsPage } from "./events";
import type { IconName } from "./icons";
import { KeysPage } from "./keys";
import { EventLink } from "./links";
import { OverviewPage } from "./overview";
import { SearchPage } from "./search";
import { SourcesPage } from "./sources";
import { TenantPage, TenantsPage } from "./tenants";
import { TypePage } from "./type";
import { TypesPage } from "./types";

const { READ, OPERATE, OPERATE_INSTALLATION, READ_AUDIT, MANAGE_KEYS } = Key_Permission;

interface Place {
  path: string;
  needs: Key_Permission;
  page: ComponentChildren;
  /** The page of one of its rows. */
  detail?: (id: string) => ComponentChildren;
}

/** A place that the menu lists. */
interface Section extends Place {
  label: string;
  icon: IconName;
}

const eventLink = (id: string) => <EventLink id={id} />;

export const SECTIONS: Section[] = [
  { path: "/", label: "Overview", icon: "overview", needs: READ, page: <OverviewPage /> },
  {
    path: "/endpoints",
    label: "Endpoints",
    icon: "endpoints",
    needs: READ,
    page: <EndpointsPage />,
    detail: (id) => <EndpointPage key={id} id={id} parts={PARTS} />,
  },
  {
    path: "/events",
    label: "Events",
    icon: "events",
    needs: READ,
    page: <EventsPage />,
    detail: (id) => <EventPage key={id} id={id} />,
  },
  {
    path: "/deliveries",
    label: "Deliveries",
    icon: "deliveries",
    needs: READ,
    page: <DeliveriesPage />,
    detail: (id) => <DeliveryPage key={id} id={id} event={eventLink} />,
  },
  {
    path: "/dead-letters",
    label: "Dead letters",
    icon: "deadLetters",
    needs: OPERATE,
    page: <DeadLettersPage />,
  },
  {
    path: "/types",
    label: "Event types",
    icon: "types",
    needs: READ,
    page: <TypesPage />,
    detail: () => <TypePage />,
  },
  {
    path: "/tenants",
    label: "Tenants",
    icon: "tenants",
    needs: READ,
    page: <TenantsPage />,
    detail: () => <TenantPage />,
  },
  { path: "/channels", label: "Channels", icon: "channels", needs: READ, page: <ChannelsPage /> },
  {
    path: "/sources",
    label: "Sources",
    icon: "sources",
    needs: OPERATE_INSTALLATION,
    page: <SourcesPage />,
  },
  { path: "/audit", label: "Audit log", icon: "audit", needs: READ_AUDIT, page: <AuditPage /> },
  { path: "/keys", label: "Keys", icon: "keys", needs: MANAGE_KEYS, page: <KeysPage /> },
];

const PLACES: Place[] = [...SECTIONS, { path: "/search", needs: READ, page: <SearchPage /> }];

function Denied({ section }: { section: Place }) {
  const other = SECTIONS.find(({ needs }) => can(needs));
  if (section.path === "/" && other) return <Redirect to={other.path} replace />;
  return (
    <Empty title="This key cannot open this page">
      <p>
        It lacks the permission <code>{Key_Permission[section.needs]}</code>. Sign out to use
        another.
      </p>
    </Empty>
  );
}

export function Routes() {
  const routes = PLACES.flatMap((section) => {
    const { path, needs, page, detail } = section;
    const denied = !can(needs) && <Denied section={section} />;
    return [
      <Route key={path} path={path}>
        {denied || page}
      </Route>,
      detail && (
        <Route<{ id: string }> key={`${path}/:id`} path={`${path}/:id`}>
          {({ id }) => denied || detail(id)}
        </Route>
      ),
    ];
  });
  return <Switch>{[...routes, <Route key="none" component={NoSuchPage} />]}</Switch>;
}
