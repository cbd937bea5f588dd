/** Formats a git report as lines for a model. The lines state facts and give no advice. */
import { byteLength, count } from "../../system/text.ts";
import { DAY, formatAge } from "../../system/time.ts";
import { oneLine } from "../../text/sanitise.ts";
import type { GitReport, ListSample, TreeState, WorkFate } from "./report.ts";

function ago(time: number, now: number): string {
  return now - time < DAY
    ? formatAge(time, now)
    : `${count(Math.floor((now - time) / DAY), "day")} ago`;
}

/** Joins as many items as fit in `bytes` (at least one), followed by "and N more". */
export function listText({ first, total }: ListSample, bytes: number, separator = ", "): string {
  let remainingBytes = bytes;
  const shown = first.map((item) => oneLine(item, Math.max(80, Math.min(bytes, 200))))
    .filter((item, index) => (remainingBytes -= byteLength(item) + 2) >= 0 || index === 0);
  return shown.join(separator) + (total > shown.length ? ` and ${total - shown.length} more` : "");
}

/** Describes a work tree's changes. With `bytes` 0, the files are counted but not named. */
function treeText(
  { underWay, conflicts, staged, unstaged, untracked }: TreeState,
  bytes: number,
): string {
  const groups = Object.entries({
    "in conflict": conflicts,
    staged,
    uncommitted: unstaged,
    untracked,
  })
    .filter(([, { total }]) => total > 0);
  const parts = groups.map(([label, sample]) =>
    bytes > 0
      ? `${label}: ${listText(sample, bytes / groups.length)}`
      : `${count(sample.total, "file")} ${label}`
  );
  return [
    ...underWay ? [`a ${oneLine(underWay, 20)} is under way`] : [],
    ...parts.length > 0 ? parts : ["the work tree is clean"],
  ].join("; ");
}

function mergedText({ into, at }: { into: string; at: number }, now: number): string {
  return `merged into ${oneLine(into, 80)} ${ago(at, now)}`;
}

function branchFacts(
  { merged, renamedTo, gone, later, reverted = [], edits }: WorkFate,
  now: number,
  bytes: number,
): string[] {
  const facts = [
    renamedTo && `renamed to ${oneLine(renamedTo, 80)}`,
    merged && mergedText(merged, now),
    gone === "deleted" && "deleted",
    gone === "absent" && "not in this repository (deleted, or never fetched)",
    later &&
    `moved on by ${count(later.total, "commit")}, the last ${ago(later.at, now)}` +
      (bytes > 0 ? ` (${listText({ ...later, total: 0 }, bytes / 3, "; ")})` : ""),
    edits === "committed" && !merged &&
    "a later commit changes the files that the session left uncommitted",
    ...reverted.slice(0, bytes > 0 ? 3 : 1)
      .map(({ subject, at }) => `reverted ${ago(at, now)} by the commit ${oneLine(subject, 120)}`),
  ];
  return facts.filter((fact) => typeof fact === "string");
}

/**
 * Returns the git lines for a session's handoff. `bytes` is the space for file names. With 0, files
 * are only counted, and stashes and other worktrees are omitted.
 */
export function gitLines(
  report: GitReport | undefined,
  { session, branch }: { session: string; branch?: string },
  now: number,
  bytes: number,
): string[] {
  const { tree, stashes, problem, fates = {} } = report ?? {};
  const fate = fates[session] ?? {};
  const facts = branchFacts(fate, now, bytes);
  const lines = [
    tree && `- Git now: ${treeText(tree, bytes)}`,
    fate.worktree && bytes > 0 &&
    `- Git now, in that session's worktree ${oneLine(fate.worktree.path, 200)}: ${
      treeText(fate.worktree, bytes)
    }`,
    stashes && bytes > 0 &&
    `- Stashes: ${stashes.total}, the latest ${ago(stashes.latest.at, now)}: ${
      oneLine(stashes.latest.subject, 120)
    }`,
    facts.length > 0 &&
    `- ${branch ? `Branch ${oneLine(branch, 80)}` : "This branch"}, since that session: ${
      facts.join("; ")
    }`,
    fate.earlierMerged &&
    `- Branch ${oneLine(fate.earlierMerged.branch, 80)}, of an earlier session: ${
      mergedText(fate.earlierMerged, now)
    }`,
    problem && `- Git's state is ${tree ? "incomplete" : "left out"}: ${oneLine(problem, 200)}.`,
  ];
  return lines.filter((line) => typeof line === "string");
}
