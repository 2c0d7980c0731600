import { append } from "../audit-support.js";
import { finish } from "../history-support.js";

// The history's own chain does not verify, so it cannot be signed or archived.
export async function archiveNewChain(site, length) {
  const { api, environment } = site;
  const scope = "tenant:archived";
  await append(site, length, { scope });
  await api.checkpointAudit({ environment, scopes: [scope] });
  const [{ checkpoint }] = (await api.listAuditChains({ environment, scopes: [scope] })).chains;
  const { sequence: last, hash } = checkpoint;
  await finish(api.archiveAuditChain, { scope, first: 1, last, hash, confirm: true });
  await api.listAuditEntries({ scope });
  await api.verifyAuditChain({ scope });
}
