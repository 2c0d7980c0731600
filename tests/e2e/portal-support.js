// Words for the tests of portals' tokens.

import { Site } from "./support.js";

export const tenant = "acme";
export const SHOWN = { type: "invoice.paid", tenant };
export const HIDDEN = { type: "signin.code", tenant, payload: '{"code":"418093"}' };

export const show = ({ api }, name, customer_visible = true) =>
  api.setType({ type: { name, customer_visible } });

// Catalogues one type for customers and one that is not, and gives the site as the tenant's portal
// sees it.
export async function openPortal(site) {
  await show(site, SHOWN.type);
  await show(site, HIDDEN.type, false);
  const { token } = await site.api.createPortalLink({ tenant });
  return new Site(site.t, site.postern, site.environment, token);
}

export const change = ({ api }, { id }, fields) =>
  api.updateEndpoint({ endpoint: { id, ...fields }, update_mask: { paths: Object.keys(fields) } });

// For a search that may be refused or may find nothing. Any other failure is the test's.
export function nothingIfRefused(error) {
  if (!["NOT_FOUND", "PERMISSION_DENIED"].includes(error.status)) throw error;
  return [];
}
