/** Formats a candidate for the agent that judges it. */
import { clipMiddle } from "../system/text.ts";
import { formatAge, isoTime } from "../system/time.ts";
import { oneLine } from "../text/sanitise.ts";
import { recordId } from "../vault/records/record.ts";
import { type Candidate, occurrenceOf } from "./candidates.ts";
import type { FollowUp } from "./follow_ups.ts";
import { QUOTE_BYTES } from "./nominations.ts";

/** What helps to judge a candidate. */
export interface Evidence {
  /** The agent's message before the user's words. */
  preceding?: string;
  followUps: FollowUp[];
  /** For a failure: when the command last passed, if that was after the failure. */
  passedAt?: number;
  /** The id and status of a record that may already say the same. */
  record?: string;
}

/** A longer message makes sense without the agent's message before it. */
const MAX_REPLY_CHARS = 160;
const PRECEDING_CHARS = 130;

const dayOf = (at: number): string => isoTime(at).slice(0, 10);
const quoted = (text: string, bytes: number): string =>
  `"${clipMiddle(oneLine(text, 4000), bytes)}"`;

function headLine(candidate: Candidate, now: number, bytes: number): string {
  const { sessions, firstAt } = candidate;
  const { at, source, text } = occurrenceOf(candidate);
  const since = dayOf(firstAt) === dayOf(at) ? "all on" : `${dayOf(firstAt)} to`;
  const span = sessions > 1 ? `${sessions} sessions, ${since} ` : "";
  const subject = candidate.kind === "failure"
    ? `\`${oneLine(text, 120)}\` → ${oneLine(candidate.run.error, 160)}`
    : quoted(candidate.text, bytes);
  return `- ${subject} (${span}${dayOf(at)}, ${formatAge(at, now)}) [${oneLine(source, 400)}]`;
}

function outdatedLines(candidate: Candidate): string[] {
  if (candidate.kind !== "change") return [];
  const { outdates = [], answer } = candidate;
  return [
    ...outdates.map((record) =>
      `may outdate ${oneLine(recordId(record), 200)}: ${quoted(record.title, 120)} (${
        dayOf(record.updated)
      })`
    ),
    ...answer ? [`the agent answered: ${oneLine(answer, 110)}`] : [],
  ];
}

function contextLines(candidate: Candidate, preceding: string | undefined): string[] {
  if (candidate.kind === "failure") return [];
  const { kind, text, remark: { question }, otherWordings } = candidate;
  if (kind === "repeated") {
    const wordings = otherWordings.slice(0, 2).map((text) => quoted(text, 140));
    return wordings.length > 0 ? [`earlier wordings: ${wordings.join(", ")}`] : [];
  }
  if (question) return [`in reply to the agent's question: ${oneLine(question, 200)}`];
  if (!preceding || text.length > MAX_REPLY_CHARS) return [];
  const ending = preceding.length > PRECEDING_CHARS
    ? preceding.slice(-PRECEDING_CHARS).replace(/^\S{0,40}/, "…")
    : preceding;
  return [`in reply to the agent: ${oneLine(ending, 400)}`];
}

function followUpLabel({ session, at, isCommit }: FollowUp, candidate: Candidate): string {
  if (isCommit) return `later commit, ${dayOf(at)}`;
  return `later, ${session === occurrenceOf(candidate).session ? "same session" : dayOf(at)}`;
}

/** Formats a candidate with all its evidence. */
export function candidateText(candidate: Candidate, evidence: Evidence, now: number): string {
  const { preceding, followUps, passedAt, record } = evidence;
  return [
    headLine(candidate, now, 2 * QUOTE_BYTES),
    ...outdatedLines(candidate),
    ...contextLines(candidate, preceding),
    ...followUps.map((followUp) => {
      const { text, source, answer, isCommit, interposed } = followUp;
      return `${followUpLabel(followUp, candidate)}: ${quoted(text, 200)}` +
        (isCommit ? "" : ` [${oneLine(source, 400)}]`) +
        (interposed ? ` It followed ${quoted(interposed, 70)}.` : "") +
        (answer ? ` The agent answered: ${oneLine(answer, 110)}` : "");
    }),
    ...passedAt ? [`later, ${dayOf(passedAt)}: the same command passed`] : [],
    ...record ? [`may be saved already: ${oneLine(record, 200)}`] : [],
  ].join("\n  ");
}

/** Formats a candidate with only the last words on its subject, for the smallest budgets. */
export function shortCandidateText(candidate: Candidate, evidence: Evidence, now: number): string {
  return [
    headLine(candidate, now, QUOTE_BYTES),
    ...outdatedLines(candidate).slice(0, 1).map((line) => oneLine(line, 90)),
    ...evidence.followUps.filter(({ isCommit }) => !isCommit).slice(
      candidate.kind === "change" ? -1 : -2,
    ).map((followUp) => `${followUpLabel(followUp, candidate)}: ${quoted(followUp.text, 90)}`),
  ].join("\n  ");
}
