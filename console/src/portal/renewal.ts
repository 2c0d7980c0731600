// Gets a new link for one that has ended. The page is never loaded again for it, which would lose
// an open form, and add an entry to the history that Back could not get past.

import { refreshAll } from "../lib/query";
import { lifetime, ownKey, ownSecret, reachOf, renew, session } from "../lib/session";

export const EMBEDDED = parent !== window;

/** The message holds nothing, so any origin may hear it. */
export function askForLink(): void {
  parent.postMessage({ type: "postern.portal.expired" }, "*");
}

function renewFromHost(): void {
  // It asks once, and again only after a link has worked, so that a bad answer starts no loop.
  let asked = false;
  const ask = () => {
    if (!asked) askForLink();
    asked = true;
  };
  session.subscribe(({ state }) => state === "closed" && ask());
  lifetime.subscribe(({ ended }) => (ended ? ask() : (asked = false)));

  // Only a page that `portal_origins` lists can be the parent.
  addEventListener("message", ({ source, data }: MessageEvent<Record<string, unknown> | null>) => {
    if (source !== parent || data?.type !== "postern.portal.link") return;
    const fragment = typeof data.url === "string" ? data.url.split("#")[1] : "";
    void renew(new URLSearchParams(fragment).get("token") ?? "").then(refreshAll);
  });
}

// With no page around it to ask, it waits until the same portal is opened in another tab.
function renewFromOtherTabs(): void {
  const tabs = new BroadcastChannel("postern.portal");
  lifetime.subscribe(({ ended }) => {
    if (!ended) tabs.postMessage({ reach: reachOf(ownKey()), token: ownSecret() });
  });
  tabs.onmessage = ({ data }: MessageEvent<{ reach: string; token: string }>) => {
    if (session.value.state !== "open" || !hasEnded() || data.token === ownSecret()) return;
    if (data.reach === reachOf(ownKey())) void renew(data.token).then(refreshAll);
  };
}

// A hidden tab makes no calls, so it may not have been refused yet.
function hasEnded(): boolean {
  const { ended, endsAt } = lifetime.value;
  return ended || (!!endsAt && Number(endsAt.seconds) * 1000 < Date.now());
}

export const startRenewal = EMBEDDED ? renewFromHost : renewFromOtherTabs;
