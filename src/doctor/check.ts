/** The result of one `doctor` check. */
export interface Check {
  id: string;
  /** `skip` means that the check could not be made here. */
  status: "ok" | "skip" | "warn" | "fail";
  /** Set on an `ok` check that found no fault only because there is nothing to check yet. */
  unchecked?: true;
  message: string;
  /** The command or step that fixes the problem, as shown to the user. */
  fix?: string;
  /** What `--fix` runs. Only problems in carryover's own files have it. */
  autoFix?(): unknown;
}

export const FIX_COMMAND = "carryover doctor --fix";

export function ok(id: string, message: string): Check {
  return { id, status: "ok", message };
}

export function skip(id: string, message: string): Check {
  return { id, status: "skip", message };
}

export function warn(id: string, message: string, fix: string, autoFix?: Check["autoFix"]): Check {
  return { id, status: "warn", message, fix, autoFix };
}

export function fail(id: string, message: string, fix: string, autoFix?: Check["autoFix"]): Check {
  return { id, status: "fail", message, fix, autoFix };
}

/** Returns the findings, or a single passing check if there are none. */
export function findingsOrOk(findings: Check[], id: string, message: string): Check[] {
  return findings.length > 0 ? findings : [ok(id, message)];
}
