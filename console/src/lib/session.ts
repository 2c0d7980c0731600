import { type Key, type Key_Permission, KeyService } from "@api/key";
import type { Timestamp } from "@bufbuild/protobuf/wkt";
import { Code, ConnectError, createClient, type Interceptor } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";

import { keyChanges } from "./repeats";
import { ownName, recall, remember } from "./storage";
import { Store } from "./store";

export type Session =
  | { state: "checking" }
  | { state: "open"; key: Key }
  | { state: "unreachable"; error: unknown }
  | { state: "closed"; why: "absent" | "refused" | "wrong kind" };

/** What a page calls its credential in a link's fragment: the console's, or the portal's. */
type Kind = "key" | "token";

export const session = new Store<Session>({ state: "checking" });

/**
 * How an open portal's link stands. When it ends, the session stays open without a credential, so
 * that a half-filled form or an uncopied secret can wait for `renew`.
 */
export const lifetime = new Store<{ ended: boolean; endsAt?: Timestamp }>({ ended: false });

// Anything else cannot go in a header.
const WELL_FORMED = /^[!-~]{1,1024}$/;

let kind: Kind = "key";
let secret = "";

function hold(value: string): void {
  secret = value;
  remember("sessionStorage", ownName(kind), value);
}

export function signOut(why: "absent" | "refused" | "wrong kind" = "absent"): void {
  hold("");
  session.set({ state: "closed", why });
}

function onRefused(): void {
  if (kind === "key" || session.value.state !== "open") return signOut("refused");
  hold("");
  if (!lifetime.value.ended) lifetime.set({ ended: true });
}

const authorize: Interceptor = (next) => async (request) => {
  if (request.header.has("authorization")) return next(request);
  const sent = secret;
  request.header.set("authorization", `Bearer ${sent}`);
  try {
    return await next(request);
  } catch (error) {
    if (ConnectError.from(error).code !== Code.Unauthenticated) throw error;
    if (sent === secret) onRefused();
    if (kind === "key") throw error;
    throw new ConnectError(
      "The link expired, so nothing was changed. Leave this open, and try again once you have " +
        "opened your webhooks anew, in another tab if need be.",
      Code.Unauthenticated,
    );
  }
};

export const transport = createConnectTransport({
  baseUrl: location.origin,
  interceptors: [authorize, keyChanges],
  defaultTimeoutMs: 30_000,
});

export const keys = createClient(KeyService, transport);

/** Asks the server whose credential it is. Without one, it tries the last again. */
export async function signIn(candidate = secret): Promise<void> {
  if (!candidate) return signOut();
  if (!WELL_FORMED.test(candidate)) return signOut("refused");
  hold(candidate);
  session.set({ state: "checking" });
  try {
    const key = await keys.getOwnKey({});
    if (candidate !== secret) return;
    if (key.portal !== (kind === "token")) return signOut("wrong kind");
    session.set({ state: "open", key });
    lifetime.set({ ended: false, endsAt: key.expiresAt });
  } catch (error) {
    if (candidate === secret) session.set({ state: "unreachable", error });
  }
}

/** The same for two keys that see the same things and may do the same to them. */
export function reachOf({ environment, tenant, permissions }: Key): string {
  return JSON.stringify([environment, tenant, permissions]);
}

/** Goes on with another link's token, if it works. With the same reach, the page stays as it is. */
export async function renew(token: string): Promise<void> {
  if (!WELL_FORMED.test(token)) return;
  const headers = { authorization: `Bearer ${token}` };
  const key = await keys.getOwnKey({}, { headers }).catch(() => undefined);
  if (!key?.portal) return;
  hold(token);
  const now = session.value;
  const same = now.state === "open" && reachOf(now.key) === reachOf(key);
  if (!same) session.set({ state: "open", key });
  lifetime.set({ ended: false, endsAt: key.expiresAt });
}

/** The credential itself, for handing to another tab of the same portal. */
export function ownSecret(): string {
  return secret;
}

/** Takes the credential out of the address bar and the tab's history. */
function takeFromLink(): string | null {
  const given = new URLSearchParams(location.hash.slice(1)).get(kind);
  if (given !== null) history.replaceState(null, "", location.pathname + location.search);
  return given;
}

export function startSession(name: Kind): void {
  kind = name;
  void signIn(takeFromLink() ?? recall("sessionStorage", ownName(kind)));
  // A new link to the open page changes only the fragment, which loads nothing.
  addEventListener("hashchange", () => {
    const given = takeFromLink();
    if (given !== null) void signIn(given);
  });
}

/** For the pages that are shown only while the session is open. */
export function ownKey(): Key {
  if (session.value.state !== "open") throw new Error("not signed in");
  return session.value.key;
}

/** Only decides what to offer. The server decides what is allowed. */
export function can(permission: Key_Permission): boolean {
  return session.value.state === "open" && session.value.key.permissions.includes(permission);
}
