import { Key_Permission } from "@api/key";
import { useEffect, useRef } from "preact/hooks";
import { useLocation } from "wouter-preact";

import { can, ownKey, signOut } from "../lib/session";
import { remember } from "../lib/storage";
import { useStore } from "../lib/store";
import { setTheme, theme } from "../lib/theme";
import { HoldRelease } from "../views/blocker";
import { Select } from "../ui/filters";
import { LiveSwitch, Main, NavLink } from "../ui/frame";
import { ReleaseForEndpoint } from "./holds";
import { Brand, Icon } from "./icons";
import { Routes, SECTIONS } from "./routes";
import { SearchBox } from "./search-box";
import { StatusProvider, Warnings } from "./status";

export const THEME_SETTING = "postern.theme";

function Account() {
  const { name, id, environment, tenant } = ownKey();
  const chooseTheme = (value: string) => {
    setTheme(value);
    remember("localStorage", THEME_SETTING, value);
  };
  return (
    <footer class="account">
      <p>
        <strong title="Environment">{tenant ? `${environment} / ${tenant}` : environment}</strong>
        <small title={id}>{name || id}</small>
      </p>
      <Select
        label="Theme"
        value={useStore(theme)}
        options={[
          ["system", "Auto"],
          ["light", "Light"],
          ["dark", "Dark"],
        ]}
        onChange={chooseTheme}
      />
      <button onClick={() => signOut()}>Sign out</button>
    </footer>
  );
}

function Sections() {
  const [path] = useLocation();
  const nav = useRef<HTMLElement>(null);
  // On a narrow screen they do not all fit.
  useEffect(() => {
    const current = nav.current?.querySelector<HTMLElement>("[aria-current]");
    if (current)
      nav.current?.scrollTo(current.offsetLeft - (innerWidth - current.offsetWidth) / 2, 0);
  }, [path]);
  return (
    <nav ref={nav} aria-label="Sections">
      {SECTIONS.filter(({ needs }) => can(needs)).map(({ path, label, icon }) => (
        <NavLink key={path} href={path}>
          <Icon name={icon} />
          {label}
        </NavLink>
      ))}
    </nav>
  );
}

export function Shell() {
  return (
    <div class="shell">
      <button class="skip" onClick={() => document.querySelector("main")?.focus()}>
        Skip to the page
      </button>
      <header class="side">
        <div class="top">
          <Brand />
          <LiveSwitch />
        </div>
        {can(Key_Permission.READ) && <SearchBox />}
        <Sections />
      </header>
      <StatusProvider>
        <HoldRelease.Provider value={ReleaseForEndpoint}>
          <Main>
            <Warnings />
            <Routes />
          </Main>
        </HoldRelease.Provider>
      </StatusProvider>
      <Account />
    </div>
  );
}
