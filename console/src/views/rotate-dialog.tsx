import type { Endpoint } from "@api/endpoint";
import { useRef, useState } from "preact/hooks";

import { endpoints } from "../lib/api";
import { text } from "../lib/form";
import { FormDialog, SecretDialog } from "../ui/dialog";
import { Check, Choice } from "../ui/fields";
import { Notice, Time } from "../ui/parts";

export function RotateDialog({
  endpoint: { id, previousSecretExpiresAt },
}: {
  endpoint: Endpoint;
}) {
  const [overlapEnds, setOverlapEnds] = useState(previousSecretExpiresAt);
  const tried = useRef(false);

  const rotate = async (form: FormData) => {
    // The page may be out of date. After a first try, though, the overlap may be that try's own.
    if (!overlapEnds && !tried.current) {
      const { previousSecretExpiresAt: ends } = await endpoints.getEndpoint({ id });
      setOverlapEnds(ends);
      if (ends) throw new Error("Someone else has just rotated it. Nothing was changed.");
    }
    tried.current = true;
    const overlap = { seconds: BigInt(text(form, "overlap")) };
    const { secret } = await endpoints.rotateEndpointSecret({ id, overlap });
    return (
      <SecretDialog title="Secret rotated" what="secret" value={secret}>
        Give the receiver this new signing secret.
      </SecretDialog>
    );
  };
  return (
    <FormDialog title="Rotate the secret" verb="Rotate" submit={rotate}>
      {overlapEnds ? (
        <Notice tone="warn" title="The last rotation is not over">
          <p>
            The secret from before it was to go on signing, and end <Time at={overlapEnds} />. If
            you rotate again it stops at once, and a receiver that still uses it will refuse every
            delivery.
          </p>
          <Check label="Stop that secret now" required />
        </Notice>
      ) : (
        <p>For a while, the old secret can sign beside the new one, so that nothing is refused.</p>
      )}
      <Choice
        label={overlapEnds ? "The newest secret stops signing" : "The old secret stops signing"}
        name="overlap"
        options={[
          ["86400", "In 24 hours"],
          ["604800", "In 7 days"],
          ["3600", "In 1 hour"],
          ["0", "Now, because it has leaked"],
        ]}
      />
    </FormDialog>
  );
}
