/** The error type for expected failures, and helpers for handling any error. */

/** Why an action was refused or failed, for programs that read `--json` or tool results. */
export type FailureCode =
  | "USAGE"
  | "NOT_FOUND"
  | "REFUSED"
  | "BUSY"
  | "NO_PROJECT"
  | "INVALID_CONFIG"
  | "NEWER_FORMAT"
  | "REMOTE_UNREACHABLE"
  | "FAILED";

/** An expected failure. Its message is one line: what failed, where, and what to do. */
export class Failure extends Error {
  /** The kind of failure. */
  readonly code: FailureCode;

  /**
   * Makes `instanceof` compare names, because the hook bundle and the main bundle each have a copy
   * of this class.
   */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.name === "Failure";
  }

  /** Makes a failure of the given kind. */
  constructor(code: FailureCode, message: string) {
    super(message);
    this.name = "Failure";
    this.code = code;
  }
}

/** Returns a one-line message for any thrown value, without a stack trace. */
export function describeError(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return message.trim().replace(/\s*\n\s*/g, " ");
}

export function codeOf(error: unknown): FailureCode {
  return error instanceof Failure ? error.code : "FAILED";
}

/**
 * Returns the result of `work`, or undefined if it throws. For work whose failure loses nothing,
 * such as writing a cache.
 */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
