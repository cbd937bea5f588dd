/**
 * Looks for a session in all projects, because an earlier import may have assigned it differently.
 */
import { projectIds } from "../projects/projects.ts";
import type { Environment } from "../system/environment.ts";
import { exists } from "../system/files.ts";
import { sessionPath } from "../vault/sessions/session.ts";
import { tombstonePath } from "../vault/tombstones.ts";

/** Returns the id of the project that has the session. */
export function projectHolding(env: Environment, name: string): string | undefined {
  return projectIds(env).find((id) => exists(sessionPath(env, id, name)));
}

/** Whether any project has a tombstone for the session. */
export function wasPurged(env: Environment, name: string): boolean {
  return projectIds(env).some((id) => exists(tombstonePath(env, id, name)));
}
