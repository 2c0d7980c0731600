import { Key_Permission } from "@api/key";
import type { Tenant } from "@api/tenant";
import { Code } from "@connectrpc/connect";
import { useLocation } from "wouter-preact";

import { isCode } from "../lib/errors";
import { changedPaths, pairs, text } from "../lib/form";
import type { Call } from "../lib/query";
import { can } from "../lib/session";
import { FormDialog } from "../ui/dialog";
import { Field, Pairs } from "../ui/fields";
import { tenants } from "./api";
import { tenantHref } from "./links";

/** Null if it is not registered, which a tenant need not be. */
export async function registration(id: string, call?: Call): Promise<Tenant | null> {
  try {
    return await tenants.getTenant({ id }, call);
  } catch (error) {
    if (isCode(error, Code.NotFound)) return null;
    throw error;
  }
}

const sorted = (entries: [string, string][]) =>
  Object.fromEntries(entries.toSorted(([a], [b]) => a.localeCompare(b)));

function editable(tenant?: Tenant) {
  const { name = "", contactEmail = "", rateLimit = 0, metadata = {} } = tenant ?? {};
  return { name, contactEmail, rateLimit, metadata: sorted(Object.entries(metadata)) };
}

/** Changes `tenant`, or else registers one. */
export function TenantEditor({ tenant, id }: { tenant?: Tenant; id?: string }) {
  const [, navigate] = useLocation();
  const before = editable(tenant);
  const save = async (form: FormData) => {
    const target = id ?? text(form, "id");
    const draft = {
      name: text(form, "name"),
      contactEmail: text(form, "contactEmail"),
      rateLimit: Number(text(form, "rateLimit")),
      metadata: sorted(pairs(form, "metadata")),
    };
    const paths = changedPaths(before, draft);
    if (tenant && paths.length === 0) return;
    if (!tenant && (await registration(target)))
      throw new Error("That tenant is registered already.");
    const updateMask = { paths: tenant ? paths : [...new Set(["name", ...paths])] };
    await tenants.setTenant({ tenant: { id: target, ...draft }, updateMask });
    if (!id) navigate(tenantHref(target));
  };
  return (
    <FormDialog title={tenant ? "Edit the tenant" : "Register a tenant"} verb="Save" submit={save}>
      <Field
        label="Id"
        name="id"
        required
        readOnly={!!id}
        defaultValue={id}
        hint="What its events and endpoints have as their tenant."
      />
      <Field label="Name" name="name" defaultValue={before.name} />
      <Field
        label="Contact email"
        name="contactEmail"
        readOnly={!can(Key_Permission.OPERATE)}
        defaultValue={before.contactEmail}
        hint="It is told about failing endpoints, if there is an email endpoint. Only an operator sets it."
      />
      <Field
        label="Rate limit"
        name="rateLimit"
        type="number"
        min={0}
        max={1_000_000}
        placeholder="None"
        defaultValue={before.rateLimit ? String(before.rateLimit) : ""}
        hint="Requests a second, to all of its endpoints together."
      />
      <fieldset>
        <legend>Metadata</legend>
        <Pairs
          name="metadata"
          noun="field"
          examples={["plan", "enterprise"]}
          initial={Object.entries(before.metadata)}
        />
      </fieldset>
    </FormDialog>
  );
}
