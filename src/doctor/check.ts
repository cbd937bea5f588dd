/** The result of one `doctor` check. */
export interface Check {
  id: string;
  status: "ok" | "warn" | "fail";
  message: string;
  /** The command or step that fixes the problem, as shown to the user. */
  fix?: string;
  /** What `--fix` runs. Only problems in carryover's own files have it. */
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

/** Returns the findings, or a single passing check if there are none. */
export function orOk(findings: Check[], id: string, message: string): Check[] {
  return findings.length > 0 ? findings : [ok(id, message)];
}
