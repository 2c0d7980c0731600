const FINAL = [
  "invalid_argument",
  "unauthenticated",
  "permission_denied",
  "not_found",
  "already_exists",
  "failed_precondition",
  "unknown",
] as const;

const TRANSIENT = ["resource_exhausted", "aborted", "unavailable", "deadline_exceeded"] as const;

/** After `unavailable` or `deadline_exceeded`, the call may have taken effect. */
export type Code = (typeof FINAL | typeof TRANSIENT)[number];

export const codeNamed = (name: unknown): Code =>
  [...FINAL, ...TRANSIENT].find((code) => code === name) ?? "unknown";

/** A call to the API failed. The message names the field, and then the cause. */
export class PosternError extends Error {
  override name = "PosternError";

  constructor(
    readonly code: Code,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }

  /** Whether the same call may work later. If so, the client has already tried several times. */
  get transient(): boolean {
    return TRANSIENT.some((code) => code === this.code);
  }
}
