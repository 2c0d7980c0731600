import "../styles/common.css";
import "./portal.css";

import { type Key, Key_Permission } from "@api/key";
import { render } from "preact";
import { Redirect, Route, Router, Switch } from "wouter-preact";

import { describe } from "../lib/errors";
import { can, lifetime, session, signIn, startSession } from "../lib/session";
import { ownName, recall, remember } from "../lib/storage";
import { useStore } from "../lib/store";
import { setTheme } from "../lib/theme";
import { DeliveryPage } from "../views/delivery";
import { DeliveriesPage } from "../views/delivery-list";
import { EndpointPage } from "../views/endpoint";
import { LiveSwitch, Main, NavLink, NoSuchPage } from "../ui/frame";
import { Loading } from "../ui/loaded";
import { Badge, Empty, Time } from "../ui/parts";
import { EndpointsPage, PARTS } from "./endpoints";
import { Brand, WithHost } from "./host";
import { askForLink, EMBEDDED, startRenewal } from "./renewal";
import { TypesPage } from "./types";

function Routes() {
  return (
    <Switch>
      <Route path="/">
        <Redirect to="/endpoints" replace />
      </Route>
      <Route path="/endpoints" component={EndpointsPage} />
      <Route path="/endpoints/:id">
        {({ id }) => <EndpointPage key={id} id={id} parts={PARTS} />}
      </Route>
      <Route path="/deliveries" component={DeliveriesPage} />
      <Route path="/deliveries/:id">{({ id }) => <DeliveryPage key={id} id={id} />}</Route>
      <Route path="/types" component={TypesPage} />
      <Route component={NoSuchPage} />
    </Switch>
  );
}

function NoLink({ expired }: { expired: boolean }) {
  return (
    <Empty title={expired ? "This link has expired" : "This link is not valid"}>
      <p>Open your webhooks again from the page that brought you here.</p>
      {EMBEDDED && <button onClick={askForLink}>Try again</button>}
    </Empty>
  );
}

function Pages({ token }: { token: Key }) {
  const { ended, endsAt } = useStore(lifetime);
  return (
    <Router base="/portal">
      <header class="bar">
        <Brand />
        <nav aria-label="Sections">
          <NavLink href="/endpoints">Endpoints</NavLink>
          <NavLink href="/deliveries">Deliveries</NavLink>
          <NavLink href="/types">Event types</NavLink>
        </nav>
        {!can(Key_Permission.MANAGE_ENDPOINTS) && <Badge label="Read only" tone="plain" />}
        {!ended && (
          <>
            <span class="muted">
              For {token.tenant}. This link expires <Time at={endsAt} />
            </span>
            <LiveSwitch />
          </>
        )}
      </header>
      <Main>{ended ? <NoLink expired /> : <Routes />}</Main>
    </Router>
  );
}

function Portal() {
  const now = useStore(session);
  if (now.state === "checking") return <Loading />;
  if (now.state === "open") {
    return (
      <WithHost key={now.key.id}>
        <Pages token={now.key} />
      </WithHost>
    );
  }
  return (
    <main>
      {now.state === "unreachable" ? (
        <Empty title="Your webhooks could not be loaded">
          <p>{describe(now.error)}</p>
          <button onClick={() => void signIn()}>Try again</button>
        </Empty>
      ) : (
        <NoLink expired={now.why === "refused"} />
      )}
    </main>
  );
}

/** The host can match its own page with `&theme=dark` after the token. */
function takeTheme(): void {
  const link = new URLSearchParams(location.hash.slice(1));
  if (link.has("token")) remember("sessionStorage", ownName("theme"), link.get("theme") ?? "");
  setTheme(link.get("theme") ?? recall("sessionStorage", ownName("theme")));
}

// Before the session, which clears the fragment.
takeTheme();
addEventListener("hashchange", takeTheme);
startRenewal();
startSession("token");
render(<Portal />, document.body);
