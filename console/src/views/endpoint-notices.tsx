import type { Endpoint } from "@api/endpoint";

import { Notice, Time } from "../ui/parts";
import { Blockers } from "./blocker";
import { certificateLook } from "./looks";

function CertificateNotice({ endpoint }: { endpoint: Endpoint }) {
  const look = certificateLook(endpoint);
  if (!look) return null;
  return (
    <Notice tone={look.tone} title={look.label}>
      The client certificate is valid until{" "}
      <Time at={endpoint.health?.certificateExpiresAt} exact />. The receiver will refuse it from
      then on, so edit the endpoint and give it a new one.
    </Notice>
  );
}

/** What keeps an endpoint's deliveries from going out, or soon will. */
export function EndpointNotices({ endpoint }: { endpoint: Endpoint }) {
  return (
    <>
      <Blockers endpoint={endpoint} />
      <CertificateNotice endpoint={endpoint} />
    </>
  );
}
