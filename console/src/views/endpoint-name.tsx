import { useEffect, useState } from "preact/hooks";

import { endpointName } from "../kinds";
import { endpoints } from "../lib/api";
import { session } from "../lib/session";

const KEPT_FOR = 60_000;

const names = new Map<string, Promise<string>>();
setInterval(() => names.clear(), KEPT_FOR);
session.subscribe(() => names.clear());

export function forgetName(id: string): void {
  names.delete(id);
}

function nameOf(id: string): Promise<string> {
  // A deleted endpoint has only its id.
  const name = names.get(id) ?? endpoints.getEndpoint({ id }).then(endpointName, () => id);
  names.set(id, name);
  return name;
}

/** Where an endpoint points. The rows of a list share one call for each endpoint. */
export function EndpointName({ id }: { id: string }) {
  const [name, setName] = useState("…");
  useEffect(() => void nameOf(id).then(setName), [id]);
  return <span title={name}>{name.replace(/^https:\/\//, "")}</span>;
}
