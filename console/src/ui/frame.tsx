// What surrounds the pages of both the console and the portal.

import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Link, useLocation } from "wouter-preact";

import { describe } from "../lib/errors";
import { live, stale } from "../lib/query";
import { useStore } from "../lib/store";
import { Toast } from "./action";
import { DialogOutlet } from "./dialog";
import { Empty, Notice, type Parent, Time } from "./parts";
import { guardAgainstSlips } from "./slips";

guardAgainstSlips();

export function NavLink({ href, children }: Parent & { href: string }) {
  const [path] = useLocation();
  const here = path === href || path.startsWith(`${href}/`);
  return (
    <Link href={href} aria-current={here ? "page" : undefined}>
      {children}
    </Link>
  );
}

export function LiveSwitch() {
  const on = useStore(live);
  return (
    <button
      class={on ? "live on" : "live"}
      title={on ? "Stop refreshing" : "Refresh every few seconds"}
      onClick={() => live.set(!on)}
    >
      {on ? "Live" : "Paused"}
    </button>
  );
}

function StaleNotice() {
  const [oldest] = [...useStore(stale).values()].sort((a, b) => (a.at ?? 0) - (b.at ?? 0));
  if (!oldest) return null;
  return (
    <Notice tone="warn" title="This page is out of date">
      {describe(oldest.error)} What you see was read <Time at={timestampFromMs(oldest.at ?? 0)} />.
      Still trying.
    </Notice>
  );
}

export function Main({ children }: Parent) {
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  const shown = useRef(path);
  useLayoutEffect(() => {
    if (shown.current === path) return;
    shown.current = path;
    // As a new document would: start at the top, for the eye and for the keyboard.
    scrollTo(0, 0);
    if (document.hasFocus()) main.current?.focus({ preventScroll: true });
  }, [path]);
  return (
    <>
      <main ref={main} tabIndex={-1}>
        <StaleNotice />
        {children}
      </main>
      <DialogOutlet />
      <Toast />
    </>
  );
}

export function NoSuchPage() {
  return (
    <Empty title="There is no such page">
      <Link href="/">Go to the start</Link>
    </Empty>
  );
}
