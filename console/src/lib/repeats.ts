// Makes it safe to try a change again when its answer was lost.

import { toJsonString } from "@bufbuild/protobuf";
import { Code, ConnectError, type Interceptor } from "@connectrpc/connect";

const READS = /^(Get|List|Explain|Read|Verify|Preview|Check)/;

// After these the change may have been made, or may still be under way.
const DOUBTFUL = [
  Code.Aborted,
  Code.Canceled,
  Code.DeadlineExceeded,
  Code.Internal,
  Code.ResourceExhausted,
  Code.Unavailable,
  Code.Unknown,
];

// The same request after this long is a new wish, since others may have undone the first.
const REPEAT_WITHIN = 600_000;

// Only the latest change is kept. Otherwise the last of pause, resume and pause would do nothing.
let unanswered: { request: string; key: string; at: number } | undefined;

const lost = new WeakSet<object>();

/** Whether the change that failed with `error` may have been made all the same. */
export function mayHaveWorked(error: unknown): boolean {
  return error instanceof ConnectError && lost.has(error);
}

// Pages on plain HTTP have no crypto.randomUUID.
function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** Gives each change an idempotency key, and a repeat of an unanswered change the same one. */
export const keyChanges: Interceptor = (next) => async (call) => {
  if (call.stream || READS.test(call.method.name)) return next(call);
  if ("dryRun" in call.message && call.message.dryRun) return next(call);

  const request = call.method.name + toJsonString(call.method.input, call.message);
  const at = Date.now();
  const earlier = unanswered?.request === request ? unanswered : undefined;
  const key = earlier && at - earlier.at < REPEAT_WITHIN ? earlier.key : newKey();
  const change = (unanswered = { request, key, at });
  const settle = () => unanswered === change && (unanswered = undefined);
  call.header.set("idempotency-key", key);
  try {
    const answer = await next(call);
    settle();
    return answer;
  } catch (thrown) {
    const error = ConnectError.from(thrown);
    if (!DOUBTFUL.includes(error.code)) settle();
    else if (error.code !== Code.Aborted && error.code !== Code.ResourceExhausted) lost.add(error);
    throw error;
  }
};
