/** The answer of `why`, and its text for a person or a model. */
import { count } from "../system/text.ts";
import { formatAge, localTime } from "../system/time.ts";
import { oneLine } from "../text/sanitise.ts";
import type { Account } from "./account.ts";
import type { Confidence, Evidence } from "./evidence.ts";
import type { Quote } from "./story.ts";

export interface ShownCommit {
  id: string;
  subject: string;
  /** The start of the message's body, without trailers. */
  body?: string;
  author: string;
  at: string;
}

export interface LinkedSession extends Omit<Account, "author"> {
  confidence: Confidence;
  evidence: Evidence;
  /** When the session made the commit, or else its last edit. */
  at: string;
  teammate?: string;
  /** For a file: the session's latest commit of the file. */
  commit?: ShownCommit;
  /** For `same-files`: how many files the commit has, and how many of them the session edited. */
  commitFiles?: { edited: number; total: number };
}

export interface WhyAnswer {
  path?: string;
  /** The file's names before it was renamed, latest first. */
  earlierPaths?: string[];
  line?: number;
  /** The line's text. */
  text?: string;
  /** The commit that was asked about, or that the line comes from. */
  commit?: ShownCommit;
  uncommitted?: true;
  /** Why git could not answer in full. */
  limitation?: string;
  sessions: LinkedSession[];
  /** How many more sessions there are than `limit` allows. */
  more: number;
  records: { id: string; kind: string; title: string; teammate?: string; branchLabel?: string }[];
}

const MAX_LISTED_RECORDS = 10;
/** If the quotes are shorter than this, the commit's own message is shown too. */
const SHORT_ANSWER_CHARACTERS = 1000;

const EVIDENCE_TEXT: Record<Exclude<Evidence, "same-files">, string> = {
  committed: "made this commit",
  squashed: "made commits that were squashed into this commit",
  merged: "made commits that this commit merged",
  "pull-request": "opened the pull request",
  edited: "edited the commit's files beforehand",
  subagent: "had a subagent at work when this commit was made",
};

/** Says what a session did towards a commit. */
export function evidenceText(
  { evidence, commitFiles }: Pick<LinkedSession, "evidence" | "commitFiles">,
): string {
  if (evidence !== "same-files") return EVIDENCE_TEXT[evidence];
  const files = commitFiles && commitFiles.total > 1
    ? `${commitFiles.edited} of the commit's ${commitFiles.total} files`
    : "the commit's file";
  return `edited ${files} shortly before, possibly for an earlier commit`;
}

const localDate = (at: string): string => localTime(Date.parse(at)).slice(0, 10);

function commitText({ id, subject }: ShownCommit): string {
  return `${id.slice(0, 8)} ${oneLine(subject, 160)}`;
}

/** Lists the quotes in order of time. */
function quoteLines({ asked, explained, corrections, concluded }: LinkedSession): string[] {
  const labelled: [string, Quote | undefined][] = [
    ["User asked", asked],
    ["Agent said", explained],
    ...corrections.map((quote): [string, Quote] => ["User then said", quote]),
    ["Agent concluded", concluded],
  ];
  return labelled.flatMap(([label, quote]) => quote ? { label, ...quote } : [])
    .sort((a, b) => a.at.localeCompare(b.at))
    .map(({ label, delegated, text, id }) =>
      `  ${delegated ? "Another agent asked" : label}: ${text} [${id}]`
    );
}

function sessionLines(session: LinkedSession, answer: WhyAnswer): string[] {
  const { id, host, teammate, branch, at, confidence, evidence, subagent, commit } = session;
  const details = [host, teammate && `by teammate ${teammate}`, branch, localDate(at)];
  const did = answer.commit
    ? evidenceText(session)
    : commit
    ? `changed the file, ${evidence === "edited" ? "probably in" : "in"} ${commitText(commit)}`
    : "edited the file";
  return [
    `Session ${id} (${oneLine(details.filter(Boolean).join(", "), 300)}), ${confidence}: ${did}${
      subagent ? `, through its subagent ${subagent}` : ""
    }`,
    ...quoteLines(session),
  ];
}

function headingLines(answer: WhyAnswer, now: number): string[] {
  const { path, earlierPaths = [], line, text, commit, uncommitted, limitation } = answer;
  const renamed = earlierPaths.length > 0 ? ` (earlier ${earlierPaths.join(", ")})` : "";
  const place = path && oneLine(`${path}${line ? `:${line}` : ""}${renamed}`, 600);
  const hasRoom = answer.sessions.flatMap(quoteLines).join().length < SHORT_ANSWER_CHARACTERS;
  const when = commit && `${localDate(commit.at)}, ${formatAge(Date.parse(commit.at), now)}`;
  return [
    place && (text?.trim() ? `${place}: ${oneLine(text, 160)}` : place),
    commit && `Commit ${commitText(commit)} (${oneLine(commit.author, 100)}, ${when})`,
    hasRoom && commit?.body && `  Message: ${commit.body}`,
    uncommitted && "The line is not committed, so it is traced by the file's edits.",
    limitation,
  ].flatMap((heading) => heading || []);
}

export function formatWhy(answer: WhyAnswer, now: number): string {
  const { sessions, more, records, commit, line } = answer;
  const subject = commit ? "made this commit" : line ? "written this line" : "changed this file";
  const listed = records.slice(0, MAX_LISTED_RECORDS).map(
    ({ id, title, teammate, branchLabel }) => {
      const details = [teammate && `by teammate ${teammate}`, branchLabel].filter(Boolean).join(
        ", ",
      );
      return oneLine(`${id}: ${title}${details && ` (${details})`}`, 700);
    },
  );
  return [
    ...headingLines(answer, now),
    ...sessions.length === 0 ? [`No stored session is known to have ${subject}.`] : [],
    ...sessions.flatMap((session) => sessionLines(session, answer)),
    ...more > 0 ? [`${count(more, "more session")} left out: raise the limit to see them.`] : [],
    ...records.length > 0 ? ["Records on this file:", ...listed.map((text) => `  ${text}`)] : [],
    ...records.length > listed.length ? [`  and ${records.length - listed.length} more`] : [],
  ].join("\n");
}
