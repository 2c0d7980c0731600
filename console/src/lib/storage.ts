// In a third-party iframe even naming a storage area can throw. The page then forgets on reload.

type Area = "sessionStorage" | "localStorage";

export function recall(area: Area, name: string): string {
  try {
    return window[area].getItem(name) ?? "";
  } catch {
    return "";
  }
}

/** An empty value forgets it. */
export function remember(area: Area, name: string, value: string): void {
  try {
    if (value) window[area].setItem(name, value);
    else window[area].removeItem(name);
  } catch {
    return;
  }
}

// The frames of one site in a tab share its storage, so each goes by an id. A frame's history holds
// the id, since that outlasts a reload and belongs to no other frame.
function identifyFrame(): string {
  const saved = () => (history.state as { frame?: string } | null)?.frame;
  const frame = saved() ?? crypto.getRandomValues(new Uint32Array(2)).join("-");
  const save = () => saved() !== frame && history.replaceState({ frame }, "");
  save();
  // The router announces each entry that it writes.
  addEventListener("pushState", save);
  addEventListener("replaceState", save);
  return frame;
}

const FRAME = parent === window ? "" : `.${identifyFrame()}`;

/** A name under which this page stores what no other frame in its tab may take for its own. */
export function ownName(name: string): string {
  return `postern.${name}${FRAME}`;
}
