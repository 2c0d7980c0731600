// Chooses the calls whose answers are frozen. None changes anything or depends on today's date.

const LISTS = [
  "EndpointService/ListEndpoints",
  "HistoryService/ListEvents",
  "DeliveryService/ListDeliveries",
  "DeadLetterService/ListDeadLetters",
  "ControlService/ListHolds",
  "KeyService/ListKeys",
  "UsageService/ListUsage",
  "BacklogService/GetBacklog",
  "BacklogService/GetDeliveryBacklog",
  "AuditService/ListAuditEntries",
  "AuditChainService/ListAuditChains",
];

/** @returns {Promise<{method: string, request: object, caller?: string}[]>} */
export async function chooseQuestions(postern, release) {
  const questions = [];
  const ask = (method, request = {}, caller = undefined) =>
    questions.push({ method, request, caller });

  for (const method of LISTS) ask(method);
  ask("CatalogService/ListTypes", { with_use: true });
  for (const nonce of ["used", "unused"]) {
    ask("NonceService/CheckNonce", { scope: "receiver", nonce });
  }
  for (const caller of Object.keys(release.keys.callers)) {
    ask("KeyService/GetOwnKey", {}, caller);
    ask("HistoryService/ListEvents", {}, caller);
  }

  const { events } = await postern.call("HistoryService/ListEvents");
  for (const { id } of events) {
    ask("HistoryService/GetEvent", { id });
    ask("HistoryService/ExplainEvent", { id });
  }
  for (const { id } of await postern.deliveries()) ask("DeliveryService/GetDelivery", { id });
  const { chains } = await postern.call("AuditChainService/ListAuditChains");
  for (const { environment, scope } of chains) {
    ask("AuditChainService/VerifyAuditChain", { environment, scope });
  }

  // A program may hold a page token while Postern is upgraded.
  for (const method of LISTS.slice(0, 3)) {
    const { nextPageToken } = await postern.call(method, { page_size: 1 });
    ask(method, { page_size: 1, page_token: nextPageToken });
  }
  return questions;
}
