import { type Key, type Key_Permission, KeyService } from "@api/key";
import { Code, ConnectError, createClient, type Interceptor } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";

import { keyChanges } from "./repeats";
import { recall, remember } from "./storage";
import { Store } from "./store";

export type Session =
  | { state: "checking" }
  | { state: "open"; key: Key }
  | { state: "unreachable"; error: unknown }
  | { state: "closed"; why: "absent" | "refused" | "wrong kind" };

/** What a page calls its credential in a link's fragment: the console's, or the portal's. */
type Kind = "key" | "token";

export const session = new Store<Session>({ state: "checking" });

let kind: Kind = "key";
let secret = "";

function hold(value: string): void {
  secret = value;
  remember("sessionStorage", `postern.${kind}`, value);
}

export function signOut(why: "absent" | "refused" | "wrong kind" = "absent"): void {
  hold("");
  session.set({ state: "closed", why });
}

const authorize: Interceptor = (next) => async (request) => {
  const sent = secret;
  request.header.set("authorization", `Bearer ${sent}`);
  try {
    return await next(request);
  } catch (error) {
    const refused = ConnectError.from(error).code === Code.Unauthenticated;
    if (refused && sent === secret) signOut("refused");
    throw error;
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
  // Anything else cannot go in a header.
  if (!/^[!-~]{1,1024}$/.test(candidate)) return signOut("refused");
  hold(candidate);
  session.set({ state: "checking" });
  try {
    const key = await keys.getOwnKey({});
    if (candidate !== secret) return;
    if (key.portal === (kind === "token")) session.set({ state: "open", key });
    else signOut("wrong kind");
  } catch (error) {
    if (candidate === secret) session.set({ state: "unreachable", error });
  }
}

/** Takes the credential out of the address bar and the tab's history. */
function takeFromLink(): string | null {
  const given = new URLSearchParams(location.hash.slice(1)).get(kind);
  if (given !== null) history.replaceState(null, "", location.pathname + location.search);
  return given;
}

export function startSession(name: Kind): void {
  kind = name;
  void signIn(takeFromLink() ?? recall("sessionStorage", `postern.${kind}`));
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
