/**
 * Composes the output of `distill`: excerpts from recent sessions that the user's agent is asked to
 * turn into records.
 */
import { branchStatesFor } from "../handoff/branches/branch_states.ts";
import type { Context } from "../home/context.ts";
import { rankCandidates, type RankedCandidate } from "../lessons/distill_candidates.ts";
import { undistilledCandidates } from "../lessons/undistilled.ts";
import { teammateFinder } from "../projects/author.ts";
import type { Project } from "../projects/projects.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { byteLength, count } from "../system/text.ts";
import { isoTime } from "../system/time.ts";
import { oneLine, STORED_DATA_NOTICE } from "../text/sanitise.ts";
import { listRecords } from "../vault/records/listing.ts";
import { isOpen, recordId } from "../vault/records/record.ts";

const HEAD = `<carryover-memory>\n${STORED_DATA_NOTICE}`;
const closingInstructions = (project: string): string =>
  `</carryover-memory>
Save the few points above that will still hold in a month, five at most, with carryover's remember: \
a preference for a lasting rule, a decision with its reason, a trap for a failure that recurs. Most \
candidates concern one task only: skip those, and whatever a record says already. Keep the person's \
wording, and end each body with "Source:" and its [id]; get with that id shows the conversation \
around it. Then run: ${pasteableCommand(["distill", "--done"], project)}`;

/**
 * Each section's kind, heading and share of the remaining bytes. Unused bytes go to later sections.
 */
const SECTIONS = [
  ["record", "## Records that exist", 0.15],
  ["failure", "## Failures that recur", 0.18],
  ["decision", "## Decisions", 0.25],
  ["rule", "## Possible rules and corrections, in the person's words", 1],
] as const;

function candidateLine({ kind, text, context, source, at, sessions }: RankedCandidate): string {
  const facts = `(${sessions > 1 ? `${sessions} sessions, ` : ""}${isoTime(at).slice(0, 10)})`;
  if (kind === "failure") {
    return `- \`${oneLine(text, 120)}\` → ${oneLine(context ?? "", 160)} ${facts} [${source}]`;
  }
  // Keep the last 160 characters of the context, and replace a word cut in half with "…".
  const precedingText = context &&
    oneLine(context.slice(-160).replace(/^(?=.{160})\S*/s, "…"), 400);
  return `- "${oneLine(text, 360)}" ${facts} [${source}]${
    precedingText ? `\n  after: ${precedingText}` : ""
  }`;
}

export interface Distillation {
  text: string;
  /** The number of sessions with new entries. */
  sessions: number;
  /** The numbers of candidates that are shown, and that are omitted for size. */
  shown: number;
  leftOut: number;
}

export async function composeDistillation(
  context: Context,
  project: Project,
  budget: number,
): Promise<Distillation> {
  const { sessions, candidates } = await undistilledCandidates(context, project);
  const ranked = rankCandidates(candidates);
  if (ranked.length === 0) {
    const text = `Nothing to distill in ${count(sessions, "new session")}.`;
    return { text, sessions, shown: 0, leftOut: 0 };
  }
  const records = (await listRecords(context, project.id)).records
    .filter(({ status, kind }) => isOpen(status) && kind !== "scratch")
    .sort((a, b) => b.updated - a.updated);
  const teammateOf = teammateFinder(context, project);
  const recordLines: string[] = [];
  const labels = await branchStatesFor(context, project).labels(records);
  for (const [index, record] of records.entries()) {
    const teammate = await teammateOf(record.author);
    const facts = [recordId(record), teammate && `by teammate ${teammate}`, labels[index]].filter(
      Boolean,
    ).join(", ");
    recordLines.push(`- ${oneLine(record.title, 100)} [${oneLine(facts, 400)}]`);
  }
  const summaryLine = (omitted: number, unlisted: number): string =>
    `From ${count(sessions, "session")}. Left out for size: ${
      count(omitted, "weaker candidate")
    }, ${count(unlisted, "record")}.`;
  let remainingBytes = budget -
    byteLength([HEAD, summaryLine(1e6, 1e6), closingInstructions(project.id)].join("\n"));
  const sections = SECTIONS.map(([kind, heading, share]) => {
    const sectionLines = kind === "record"
      ? recordLines
      : ranked.filter((candidate) => candidate.kind === kind).map(candidateLine);
    let sectionBytes = remainingBytes * share - heading.length - 1;
    const lines = sectionLines.filter((line) => (sectionBytes -= byteLength(line) + 1) >= 0);
    if (lines.length > 0) remainingBytes -= byteLength([heading, ...lines].join("\n")) + 1;
    return { kind, heading, lines };
  });
  const recordsShown = sections[0]?.lines.length ?? 0;
  const shown = sections.flatMap(({ lines }) => lines).length - recordsShown;
  const body = sections.toReversed()
    .flatMap(({ heading, lines }) => lines.length > 0 ? [heading, ...lines] : []);
  const leftOut = ranked.length - shown;
  const text = [
    HEAD,
    ...body,
    summaryLine(leftOut, records.length - recordsShown),
    closingInstructions(project.id),
  ].join(
    "\n",
  );
  return { text, sessions, shown, leftOut };
}
