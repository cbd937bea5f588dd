/**
 * The first release of session format 1 captured only a few kinds of entry, the original kinds. A
 * stored session may therefore lack entries of the later kinds, such as summaries or queued
 * prompts, although its transcript has them. Only the original kinds can be used to align a
 * transcript with a stored session.
 */
import type { Entry } from "../vault/sessions/session.ts";

/** Whether every release captured entries of this kind. */
export function isOriginalKind(entry: Entry): boolean {
  return entry.type === "user"
    ? !entry.via || entry.via === "shell"
    : /^(?:agent|tool|result|branch|delegation|removed)$/.test(entry.type);
}

/**
 * Returns a test of whether an entry in a fork's transcript was copied from the parent, although
 * the parent's stored entries (`copied`) lack it. The test accepts an entry of a later kind that
 * comes before the last known copy, or that belongs to a copied tool call.
 */
export function uncapturedCopyTest(
  offered: Entry[],
  copied: Entry[],
): (entry: Entry, index: number) => boolean {
  const copiedIds = new Set(copied.map(({ id }) => id));
  const lastCopy = offered.findLastIndex(({ id }) => copiedIds.has(id));
  const copiedCalls = new Set(copied.flatMap((entry) => entry.type === "result" ? entry.call : []));
  return (entry, index) =>
    !isOriginalKind(entry) &&
    (index < lastCopy || ("call" in entry && copiedCalls.has(entry.call ?? "")));
}
