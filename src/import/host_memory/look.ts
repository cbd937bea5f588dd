/**
 * Looks at the memory of a session's host, and picks up what has changed. A look lists the files
 * and compares their stamps. Everything that reads a file is loaded only after a change.
 */
import type { Context } from "../../home/context.ts";
import { HOST_MEMORIES } from "../../hosts/memories.ts";
import { isPast } from "../../system/deadline.ts";
import { Failure } from "../../system/errors.ts";
import { lookAt, type MemorySession } from "./memory_files.ts";
import { isShownIn, readOverview, storeIdOf } from "./overview.ts";

/**
 * Picks up the changes in the memory that a session uses, until the deadline. Throws the first
 * problem, after doing all the rest.
 */
export async function pickUpSessionMemory(context: Context, session: MemorySession): Promise<void> {
  const { env, config } = context;
  const { host, location } = session;
  const files = HOST_MEMORIES.get(host)?.files;
  if (!files || !config.hostMemory || config.writesBlocked) return;
  const overview = readOverview(env, host);
  const problems: string[] = [];
  for (const store of files.storesOf(env, location)) {
    const look = lookAt(context, host, store);
    const seen = overview[storeIdOf(store.path)];
    const isUnchanged = seen
      ? look.stamp && look.stamp === seen.stamp && isShownIn(seen, location.main)
      : look.files.length === 0;
    if (isUnchanged || isPast(context.deadline)) continue;
    const { pickUpAfterSession } = await import("./after_session.ts");
    for (const { path, message } of await pickUpAfterSession(context, look, session)) {
      problems.push(`"${path}": ${message}`);
    }
  }
  if (problems.length > 0) throw new Failure("FAILED", `Cannot pick up ${problems[0]}`);
}
