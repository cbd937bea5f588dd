/**
 * Recognises entries that a hook has just stored from the same payload. A host may run each hook
 * twice: Copilot, for example, runs Claude Code's project hooks beside its own. The two hooks give
 * their entries different random ids, so only the content shows the repetition.
 */
import { isProvisional } from "../../vault/sessions/provisional.ts";
import type { Entry } from "../../vault/sessions/session.ts";

/** An identical hook call within this time counts as a duplicate from a second registration. */
export const DUPLICATE_WINDOW_MS = 4000;

const contentOf = (entry: Entry): string => JSON.stringify({ ...entry, id: "", at: 0 });

/**
 * Whether `offered` comes from a hook's payload, and all its entries were stored moments ago. An
 * entry is compared only with the last stored entries, because a user may repeat a prompt after
 * something else has happened. A tool call has its own id, so its entries are compared with all the
 * stored entries: the entries of parallel calls may have been stored in between.
 */
export function repeatsRecentHook(offered: Entry[], stored: Entry[]): boolean {
  const lastStored = stored.slice(-offered.length);
  return offered.every((entry) =>
    isProvisional(entry) &&
    ("call" in entry ? stored : lastStored).some((other) =>
      isProvisional(other) && Math.abs(entry.at - other.at) < DUPLICATE_WINDOW_MS &&
      contentOf(other) === contentOf(entry)
    )
  );
}
