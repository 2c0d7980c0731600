import { type Key, Key_Permission as Permission } from "@api/key";
import { timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { useState } from "preact/hooks";

import { text, texts } from "../lib/form";
import { sentence } from "../lib/format";
import { page } from "../lib/paging";
import { can, keys, ownKey } from "../lib/session";
import { toast } from "../ui/action";
import { FormDialog, openDialog, SecretDialog } from "../ui/dialog";
import { Check, Choice, Field, type Options } from "../ui/fields";
import { List } from "../ui/list";
import { Badge, Chips, Empty, Heading, type Look, Time } from "../ui/parts";
import { EndLinkButton } from "./portal-link";

const DAY = 86_400_000;

const PERMISSIONS: [Permission, string][] = [
  [Permission.EMIT, "Emit events."],
  [Permission.READ, "Read endpoints, events and deliveries."],
  [Permission.MANAGE_ENDPOINTS, "Change endpoints, and retry or replay deliveries."],
  [Permission.CONSUME, "Claim the deliveries of pull endpoints, and use nonces."],
  [Permission.READ_AUDIT, "Read, verify and stream the audit log."],
  [Permission.APPEND_AUDIT, "Append to the audit log."],
  [Permission.MANAGE_KEYS, "Create, list and revoke keys."],
  [Permission.OPERATE, "See to dead letters, holds, tenants and internal endpoints."],
  [Permission.OPERATE_INSTALLATION, "Do what reaches every environment."],
];

/** A key that expires can make none that outlives it. */
function lifetimes({ expiresAt }: Key): Options {
  const left = expiresAt ? (timestampMs(expiresAt) - Date.now()) / DAY : Infinity;
  return [
    ["", expiresAt ? "With the key that is signed in" : "Never"],
    ...[7, 30, 90, 365]
      .filter((days) => days < left)
      .map((days): [string, string] => [String(days), `In ${days} days`]),
  ];
}

async function create(form: FormData, now: number) {
  const days = Number(text(form, "days"));
  const { secret } = await keys.createKey({
    key: {
      name: text(form, "name"),
      tenant: text(form, "tenant"),
      permissions: texts(form, "permissions").map(Number),
      expiresAt: days ? timestampFromMs(now + days * DAY) : ownKey().expiresAt,
    },
  });
  return (
    <SecretDialog title="Key created" what="key" value={secret}>
      Send it as <code>authorization: Bearer</code>, or set it as <code>POSTERN_API_KEY</code>.
    </SecretDialog>
  );
}

function CreateDialog() {
  const own = ownKey();
  // A second try must be the same request, or it would make a second key.
  const [opened] = useState(Date.now);
  return (
    <FormDialog title="Create a key" verb="Create" submit={(form) => create(form, opened)}>
      <Field label="Name" name="name" required placeholder="What it is for" />
      <Field
        label="Tenant"
        name="tenant"
        placeholder="Optional: confines it to one tenant"
        readOnly={!!own.tenant}
        defaultValue={own.tenant}
      />
      <Choice label="Expires" name="days" options={lifetimes(own)} />
      <fieldset>
        <legend>Permissions</legend>
        {PERMISSIONS.filter(([permission]) => can(permission)).map(([permission, hint]) => (
          <Check
            key={permission}
            name="permissions"
            value={permission}
            label={sentence(Permission[permission])}
            hint={hint}
          />
        ))}
      </fieldset>
    </FormDialog>
  );
}

function RevokeDialog({ target: { id, name } }: { target: Key }) {
  const revoke = async () => {
    await keys.revokeKey({ id });
    toast("Revoked.");
  };
  return (
    <FormDialog title="Revoke this key?" verb="Revoke" dangerous submit={revoke}>
      <p>
        <strong>{name || id}</strong> stops working within five seconds. This cannot be undone.
      </p>
      {id === ownKey().id && <p>You are signed in with it, and will be signed out.</p>}
    </FormDialog>
  );
}

function look({ id, revokedAt, expiresAt }: Key): Look {
  if (revokedAt) return { label: "Revoked", tone: "plain" };
  if (expiresAt && timestampMs(expiresAt) < Date.now()) return { label: "Expired", tone: "plain" };
  return id === ownKey().id
    ? { label: "Signed in", tone: "busy" }
    : { label: "Active", tone: "good" };
}

export function KeysPage() {
  return (
    <>
      <Heading title="Keys" about="Who may call the API in this environment.">
        <EndLinkButton />
        <button class="primary" onClick={() => openDialog(<CreateDialog />)}>
          Create key
        </button>
      </Heading>
      <div class="card">
        <List
          every={10_000}
          load={async (paging, call) => {
            const found = await keys.listKeys(paging, call);
            return page(found.keys, found);
          }}
          id={(row) => row.id}
          columns={[
            {
              label: "Name",
              cell: (row) => (
                <span>
                  {row.name} <small class="nowrap">{row.id}</small>
                </span>
              ),
            },
            { label: "State", cell: (row) => <Badge {...look(row)} /> },
            { label: "Tenant", cell: (row) => row.tenant },
            {
              label: "Permissions",
              cell: (row) => <Chips items={row.permissions.map((it) => Permission[it])} />,
              class: "prose",
            },
            { label: "Created", cell: (row) => <Time at={row.createdAt} />, class: "end" },
            { label: "Expires", cell: (row) => <Time at={row.expiresAt} />, class: "end" },
            {
              label: "",
              cell: (row) =>
                !row.revokedAt && (
                  <button class="danger" onClick={() => openDialog(<RevokeDialog target={row} />)}>
                    Revoke
                  </button>
                ),
              class: "end",
            },
          ]}
          empty={<Empty title="No keys" />}
        />
      </div>
    </>
  );
}
