// Calls in the Connect protocol's unary form, and when to try one again.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import { type Code, codeNamed, PosternError } from "./errors.js";

export interface Transport {
  url: string;
  // A function, so that logging a client does not show the key.
  apiKey: () => string;
  timeoutMs: number;
  attempts: number;
  fetch: typeof fetch;
  tenant?: string;
}

export interface CallOptions {
  /** Ends the call, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

const PROTO = "application/proto";
const FIRST_DELAY_MS = 250;
const MAX_DELAY_MS = 30_000;

/** For the answers of a proxy in front of Postern, which have no code. */
const BY_STATUS: Record<number, Code> = {
  429: "resource_exhausted",
  502: "unavailable",
  503: "unavailable",
  504: "deadline_exceeded",
};

interface Failure {
  error: PosternError;
  retryAfterMs: number;
}

/** Every try has the same idempotency key, so only one of them takes effect. */
export async function send(
  transport: Transport,
  path: string,
  body: Uint8Array,
  { signal }: CallOptions = {},
): Promise<Uint8Array> {
  const headers = {
    "content-type": PROTO,
    "idempotency-key": randomUUID(),
    ...credentials(transport),
  };
  for (let attempt = 1; ; attempt++) {
    const outcome = await tryOnce(transport, path, { headers, body, signal });
    if (outcome instanceof Uint8Array) return outcome;
    signal?.throwIfAborted();
    if (!outcome.error.transient || attempt >= transport.attempts) throw outcome.error;

    const backoff = FIRST_DELAY_MS * 2 ** (attempt - 1) * (1 - Math.random() / 2);
    const delay = Math.min(Math.max(backoff, outcome.retryAfterMs), MAX_DELAY_MS);
    await sleep(delay, undefined, { signal }).catch(() => signal?.throwIfAborted());
  }
}

function credentials({ apiKey, tenant }: Transport): Record<string, string> {
  if (tenant === undefined) return { authorization: `Bearer ${apiKey()}` };
  // A release that would ignore the tenant refuses this scheme.
  return {
    authorization: `Narrowed ${apiKey()}`,
    "postern-tenant-bin": Buffer.from(tenant).toString("base64"),
  };
}

async function tryOnce(
  { url, timeoutMs, fetch }: Transport,
  path: string,
  { signal, ...request }: RequestInit,
): Promise<Uint8Array | Failure> {
  const timeout = AbortSignal.timeout(timeoutMs);
  try {
    const response = await fetch(`${url}/${path}`, {
      ...request,
      method: "POST",
      redirect: "manual",
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    });
    if (response.ok && response.headers.get("content-type") === PROTO) {
      return new Uint8Array(await response.arrayBuffer());
    }
    const retryAfterMs = Number(response.headers.get("retry-after")) * 1000 || 0;
    return { error: await errorIn(response), retryAfterMs };
  } catch (cause) {
    const error = timeout.aborted
      ? new PosternError("deadline_exceeded", `no answer within ${timeoutMs} ms`, { cause })
      : new PosternError("unavailable", `no answer from ${url}`, { cause });
    return { error, retryAfterMs: 0 };
  }
}

async function errorIn(response: Response): Promise<PosternError> {
  const body = (await response.json().catch(() => null)) as Record<string, unknown> | null;
  if (typeof body?.code === "string" && typeof body.message === "string") {
    return new PosternError(codeNamed(body.code), body.message);
  }
  const message = `HTTP ${response.status}, and not an answer of Postern's`;
  return new PosternError(BY_STATUS[response.status] ?? "unknown", message);
}
