/** Runs all of `doctor`'s checks, and applies their automatic fixes. */
import type { Context } from "../home/context.ts";
import { describeError } from "../system/errors.ts";
import { redact } from "../text/redact.ts";
import { oneLine } from "../text/sanitise.ts";
import { type Check, fail, FIX_COMMAND } from "./check.ts";
import { checkDrift } from "./drift.ts";
import { checkExecutable } from "./executable.ts";
import { checkHosts } from "./hosts.ts";
import { checkRepository } from "./repository.ts";
import { checkVault } from "./vault.ts";

const CHECK_GROUPS = {
  executable: checkExecutable,
  vault: checkVault,
  project: checkRepository,
  hosts: checkHosts,
  readers: checkDrift,
};

/** Runs every group of checks. A group that throws is reported as one failed check. */
export async function diagnose(context: Context): Promise<Check[]> {
  const checks: Check[] = [];
  for (const [name, group] of Object.entries(CHECK_GROUPS)) {
    try {
      checks.push(...await group(context));
    } catch (error) {
      checks.push(fail(name, `Cannot check the ${name}: ${describeError(error)}`, FIX_COMMAND));
    }
  }
  return checks.map((check) => ({ ...check, message: oneLine(redact(check.message), 1200) }));
}

/** Runs each automatic fix once. Errors are ignored: the next diagnosis shows what is left. */
export async function applyFixes(checks: Check[]): Promise<void> {
  for (const autoFix of new Set(checks.flatMap((check) => check.autoFix ?? []))) {
    await Promise.resolve().then(autoFix).catch(() => {});
  }
}
