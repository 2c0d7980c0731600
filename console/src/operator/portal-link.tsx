import { Key_Permission, KeyService } from "@api/key";
import { Code, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";

import { isCode } from "../lib/errors";
import { text } from "../lib/form";
import { can, keys, ownKey } from "../lib/session";
import { toast } from "../ui/action";
import { FormDialog, openDialog, SecretDialog } from "../ui/dialog";
import { Check, Choice, Field } from "../ui/fields";
import { Time } from "../ui/parts";

async function makeLink(form: FormData) {
  const lifetime = { seconds: BigInt(text(form, "lifetime")) };
  const readOnly = form.has("readOnly");
  const link = await keys.createPortalLink({ tenant: text(form, "tenant"), lifetime, readOnly });
  return (
    <SecretDialog title="Portal link" what="link" value={link.url}>
      Whoever has this link can {readOnly ? "read" : "manage"} the tenant's webhooks. It expires{" "}
      <Time at={link.expiresAt} />. Its id, by which it can be ended early, is{" "}
      <code>{link.keyId}</code>.
    </SecretDialog>
  );
}

/** The id of a link's token. Only the token itself can ask for that. */
async function idOf(link: string): Promise<string> {
  if (/^key_\w+$/.test(link)) return link;
  const token = /[#&]token=([\w.~-]+)/.exec(link)?.[1];
  if (!token) throw new Error("That is neither a portal link nor a link's id.");
  const asLink = createClient(KeyService, createConnectTransport({ baseUrl: location.origin }));
  try {
    const headers = { authorization: `Bearer ${token}` };
    return (await asLink.getOwnKey({}, { headers, timeoutMs: 30_000 })).id;
  } catch (error) {
    if (!isCode(error, Code.Unauthenticated)) throw error;
    throw new Error("That link has ended already, or never worked.");
  }
}

async function endLink(form: FormData) {
  await keys.revokeKey({ id: await idOf(text(form, "link")) });
  toast("The link stops working within five seconds.");
}

function EndLinkDialog() {
  return (
    <FormDialog title="End a portal link" verb="End link" dangerous submit={endLink}>
      <Field
        label="Link or its id"
        name="link"
        required
        hint="The audit log has the id of every link that was made."
      />
    </FormDialog>
  );
}

export function EndLinkButton() {
  if (!can(Key_Permission.MANAGE_KEYS)) return null;
  return <button onClick={() => openDialog(<EndLinkDialog />)}>End a portal link</button>;
}

export function PortalLinkDialog({ tenant }: { tenant?: string }) {
  const own = ownKey().tenant;
  return (
    <FormDialog title="Make a portal link" verb="Make link" submit={makeLink}>
      <p>In the portal, a customer manages their own endpoints and replays their failures.</p>
      <Field label="Tenant" name="tenant" required readOnly={!!own} defaultValue={own || tenant} />
      <Choice
        label="Works for"
        name="lifetime"
        options={[
          ["3600", "1 hour"],
          ["900", "15 minutes"],
          ["86400", "24 hours"],
        ]}
      />
      <Check label="Read-only" hint="It shows the same, and can change nothing." name="readOnly" />
    </FormDialog>
  );
}
