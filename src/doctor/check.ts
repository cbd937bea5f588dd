/** One finding of `doctor`. */
export interface Check {
  id: string;
  status: "ok" | "warn" | "fail";
  message: string;
  /** One command, or one step, that mends it. */
  fix?: string;
  /** What `--fix` does about it, where the thing is ours. */
  mend?(): unknown;
}

export const FIX = "carryover doctor --fix";

export function ok(id: string, message: string): Check {
  return { id, status: "ok", message };
}

export function warn(id: string, message: string, fix: string, mend?: Check["mend"]): Check {
  return { id, status: "warn", message, fix, mend };
}

export function fail(id: string, message: string, fix: string, mend?: Check["mend"]): Check {
  return { id, status: "fail", message, fix, mend };
}

/** The findings, or one that says all is well. */
export function orOk(findings: Check[], id: string, message: string): Check[] {
  return findings.length > 0 ? findings : [ok(id, message)];
}
