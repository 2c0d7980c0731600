// What the host has chosen for its portal: its name, its looks and what it offers.

import { type Portal, PortalSchema } from "@api/endpoint_service";
import { create } from "@bufbuild/protobuf";
import { createContext } from "preact";
import { useContext, useLayoutEffect, useState } from "preact/hooks";

import { endpoints } from "../lib/api";
import { useQuery } from "../lib/query";
import { Loading } from "../ui/loaded";
import type { Parent } from "../ui/parts";
import { setAccent } from "./color";

const PLAIN = create(PortalSchema);
const Host = createContext(PLAIN);

export function useHost(): Portal {
  return useContext(Host);
}

/** Until the description can be had, the portal is plain and offers the least. */
export function WithHost({ children }: Parent) {
  const { data, error } = useQuery("portal", (call) => endpoints.getPortal({}, call), Infinity);
  // It outlasts a link, since the pages and their dialog do.
  const [host, setHost] = useState<Portal>();
  useLayoutEffect(() => {
    if (data) setAccent(data.color);
    if (data || error) setHost((known) => data ?? known ?? PLAIN);
  }, [data, error]);
  return host ? <Host.Provider value={host}>{children}</Host.Provider> : <Loading />;
}

export function Brand() {
  const { name, logoUrl } = useHost();
  const [broken, setBroken] = useState(false);
  const logo = !broken && logoUrl;
  if (!name && !logo) return null;
  return (
    <div class="host">
      {logo && <img src={logo} alt="" onError={() => setBroken(true)} />}
      {name && <strong>{name}</strong>}
    </div>
  );
}
