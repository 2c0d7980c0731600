import { Code, ConnectError } from "@connectrpc/connect";

import { capitalised } from "./format";
import { mayHaveWorked } from "./repeats";

const LASTING = [Code.InvalidArgument, Code.NotFound, Code.PermissionDenied, Code.Unauthenticated];

export function isCode(error: unknown, code: Code): boolean {
  return error instanceof ConnectError && error.code === code;
}

/** Whether asking again would get the same answer. */
export function isLasting(error: unknown): boolean {
  return LASTING.some((code) => isCode(error, code));
}

/** The field of the request that the server blames, or "". */
export function blamedField(error: unknown): string {
  return error instanceof ConnectError ? (/^([\w.[\]-]+): /.exec(error.rawMessage)?.[1] ?? "") : "";
}

/** Whether someone else changed it since its etag was read. */
export function isConflict(error: unknown): boolean {
  return isCode(error, Code.Aborted) && blamedField(error) === "etag";
}

// Whole messages that are written for programmers, or that name what only an operator can set.
const REWORDINGS: [RegExp, string][] = [
  [/^etag: /, "Someone else changed this while you were editing it. Nothing was saved."],
  [/^idempotency-key: .*in progress/, "The first try is still under way. Try again in a moment."],
  [/^idempotency-key: .*took effect/, "The first try worked, but its answer was lost."],
  [/^authorization: .* calls a second/, "That was too many requests at once. Try again shortly."],
  [/^authorization: a portal/, "This link does not allow that."],
  [/^page_token: /, "This place in the list is no longer valid. Go back to its first page."],
  [/^since: must be before/, "The period must begin before it ends."],
  [/^types: needs 1 /, "Choose at least one event type, and at most 100."],
  [
    /^headers: replace them/,
    "To change the URL, enter the headers again. Their values are secret.",
  ],
  [/^url: must use https/, "The URL must begin with https://."],
  [
    /^url: (\S+) is a .* only public ones/,
    "The URL must be on the public internet, and $1 is not.",
  ],
  [/^url: (\S+) is in denied_cidrs/, "Nothing may be sent to $1."],
];

// Fields that no form shows, so that naming them would explain nothing.
const UNSEEN = /^(authorization|id|endpoint|endpoint_id|event_id|status|scope|resume_token)$/;
const INITIALS = /\b(url|aws|tls|arn|sasl|ca)\b/g;
const VERB = /^(is|are|was|has|must|needs|cannot|contains|comes|does) /;

/** Turns the API's "field: cause" into a sentence. */
function plainly(message: string, field: string): string {
  for (const [pattern, words] of REWORDINGS) {
    const found = pattern.exec(message);
    if (found) return found[0].replace(pattern, words);
  }
  const ended = (text: string) => capitalised(/[.?!]$/.test(text) ? text : `${text}.`);
  if (!field) return ended(message);
  const cause = message.slice(field.length + 2);
  const noun = field.replace(/[._]/g, " ").replace(INITIALS, (word) => word.toUpperCase());
  if (VERB.test(cause)) return ended(`the ${noun} ${cause}`);
  return ended(UNSEEN.test(field) ? cause : `${noun}: ${cause}`);
}

function cause(error: ConnectError): string {
  // That is how fetch() reports every network failure.
  if (error.cause instanceof TypeError) return "The server cannot be reached.";
  if (error.code === Code.DeadlineExceeded) return "The server took too long to answer.";
  if (error.code === Code.Unavailable) return "The server or its database is not available.";
  if (!error.rawMessage) return `The server answered ${Code[error.code]}.`;
  return plainly(error.rawMessage, blamedField(error));
}

/** What went wrong, in whole sentences for the person at the page. */
export function describe(error: unknown): string {
  if (!(error instanceof ConnectError)) return error instanceof Error ? error.message : "Failed.";
  if (!mayHaveWorked(error)) return cause(error);
  return `${cause(error)} It may have worked all the same. Trying again will not do it twice.`;
}
