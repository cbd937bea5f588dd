/**
 * Composes the output of `distill`: excerpts from past sessions that the user's agent is asked to
 * turn into records.
 */
import { branchStatesFor } from "../handoff/branches/branch_states.ts";
import type { Context } from "../home/context.ts";
import { teammateFinder } from "../projects/author.ts";
import type { Project } from "../projects/projects.ts";
import type { SessionMessage } from "../provenance/session_messages.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { byteLength, count } from "../system/text.ts";
import { oneLine, STORED_DATA_NOTICE } from "../text/sanitise.ts";
import { listRecords } from "../vault/records/listing.ts";
import { isOpen, recordId, type RecordSummary } from "../vault/records/record.ts";
import { candidateText, type Evidence, shortCandidateText } from "./candidate_text.ts";
import { type Candidate, findCandidates } from "./candidates.ts";
import { followUpFinder } from "./follow_ups.ts";
import { type History, readHistory, readMessages } from "./history.ts";
import { laterStatementFinder } from "./later_statements.ts";
import { missingNamesBytes, type Names, namesIn } from "./missing_names.ts";
import { countSessionsOfKeys, readProgress, saveRun } from "./progress.ts";
import { changeCandidates } from "./record_changes.ts";
import {
  distinctiveTerms,
  recordTerms,
  subjectTerms,
  totalWeight,
  type WeightedTerms,
} from "./wording.ts";

const HEAD = `<carryover-memory>\n${STORED_DATA_NOTICE}`;
const closingInstructions = (project: string): string =>
  `</carryover-memory>
Save what will still hold in a month with carryover's remember: five records at most, and none is \
fine. Use preference for how the user wants work done, decision for a choice and its reason, trap \
for a failure that still recurs. Skip one-off tasks, details of code, and what a record says already. \
The last word counts: skip what a "later" line takes back, and check that a file or command still \
exists. Supersede a record that the user has since reversed. \
Say no more than the user did: an occasional request is no rule for every time. Leave the \
counts out. Give the [id] as source (--source); get with an id shows the conversation. \
Then, to retire these candidates, run: ${pasteableCommand(["distill", "--done"], project)}`;

/** Each section's heading, and its share of the bytes as long as the others have candidates too. */
const SECTIONS: Record<Candidate["kind"], [heading: string, share: number]> = {
  repeated: ["## Asked for in three or more sessions", 0.35],
  change: ["## Said since a record was saved", 0.15],
  rule: ["## Possible rules and corrections, in the user's words", 0.4],
  decision: ["## Decisions", 0.17],
  failure: ["## Failures that recur", 0.08],
};
const KINDS = Object.keys(SECTIONS) as Candidate["kind"][];
/** A project with many records has many possible changes, which must not crowd out the rest. */
const KINDS_FOR_BYTES_LEFT = [...KINDS.filter((kind) => kind !== "change"), "change" as const];
const RECORDS_HEADING = "## Records that exist";
const RECORDS_SHARE = 0.15;
/** The share of a candidate's terms that a record must have to be named beside the candidate. */
const MIN_SHARE_IN_RECORD = 0.5;

export interface Distillation {
  text: string;
  /** The number of sessions that have candidates. */
  sessions: number;
  /** The numbers of candidates that are shown, and that wait for the next run. */
  shown: number;
  leftOut: number;
  /** The files and identifiers that the user's words name. */
  names?: Names;
}

const bytesOfLines = (lines: string[]): number =>
  byteLength(lines.map((line) => `${line}\n`).join(""));

/** Returns a function that finds the record, archived or not, that is most like a candidate. */
function relatedRecordFinder(
  records: RecordSummary[],
): (terms: WeightedTerms) => RecordSummary | undefined {
  const wordings = records.map(recordTerms);
  return (terms) => {
    const distinctive = distinctiveTerms(terms);
    let best = { share: MIN_SHARE_IN_RECORD, index: -1 };
    for (const [index, wording] of wordings.entries()) {
      const named = distinctive.filter((term) => wording.has(term)).length;
      if (named === 0 || named < Math.min(2, distinctive.length)) continue;
      const share = totalWeight(terms, wording) /
        Math.min(totalWeight(terms), totalWeight(wording));
      if (share > best.share) best = { share, index };
    }
    return records[best.index];
  };
}

function evidenceFinder(
  context: Context,
  project: string,
  history: History,
  records: RecordSummary[],
  laterStatements: ReturnType<typeof laterStatementFinder>,
): (candidate: Candidate) => Evidence {
  const sessions = new Map<string, SessionMessage[]>();
  const messagesOf = (session: string): SessionMessage[] => {
    const messages = sessions.get(session) ?? readMessages(context, project, session);
    sessions.set(session, messages);
    return messages;
  };
  const followUpsOf = followUpFinder(history, messagesOf, laterStatements);
  const relatedRecordOf = relatedRecordFinder(records);
  const describeRecord = (terms: WeightedTerms): string | undefined => {
    const record = relatedRecordOf(terms);
    return record && recordId(record) + (isOpen(record.status) ? "" : ` (${record.status})`);
  };
  return (candidate) => {
    if (candidate.kind === "failure") {
      const { text, error, at } = candidate.run;
      const passedAt = history.lastPassed.get(text) ?? 0;
      return {
        followUps: [],
        passedAt: passedAt > at ? passedAt : undefined,
        record: describeRecord(subjectTerms(error)),
      };
    }
    const { session, index } = candidate.remark;
    const preceding = messagesOf(session).slice(0, index)
      .findLast(({ entry, undone }) => !undone && /^(?:agent|user)$/.test(entry.type));
    return {
      preceding: preceding?.entry.type === "agent" ? preceding.text : undefined,
      followUps: followUpsOf(candidate),
      record: candidate.outdates ? undefined : describeRecord(candidate.terms),
    };
  };
}

/**
 * Returns the text of the candidates that fit, in the order of `ranked` within each section. Each
 * section first fills its share, and then the bytes left go to the sections in turn. The first
 * candidate is always taken, in a short form if need be, so that every run makes progress.
 */
function fitCandidates(
  ranked: Candidate[],
  bytes: number,
  evidenceOf: (candidate: Candidate) => Evidence,
  now: number,
): Map<Candidate, string> {
  const shown = new Map<Candidate, string>();
  const queues = Map.groupBy(ranked, ({ kind }) => kind);
  const started = new Set<string>();
  let remaining = bytes;
  for (const isWithinShare of [true, false]) {
    for (const kind of isWithinShare ? KINDS : KINDS_FOR_BYTES_LEFT) {
      const [heading, share] = SECTIONS[kind];
      const floor = isWithinShare ? Math.max(0, remaining - share * bytes) : 0;
      for (const candidate of queues.get(kind)?.filter((other) => !shown.has(other)) ?? []) {
        const costOf = (text: string): number =>
          bytesOfLines(started.has(kind) ? [text] : [heading, text]);
        const evidence = evidenceOf(candidate);
        let text = candidateText(candidate, evidence, now);
        if (shown.size > 0 && remaining - costOf(text) < floor) break;
        if (costOf(text) > remaining) text = shortCandidateText(candidate, evidence, now);
        remaining -= costOf(text);
        started.add(kind);
        shown.set(candidate, text);
      }
    }
  }
  return shown;
}

/** Lists as many records as fit, with their authors and branches. */
async function recordLines(
  context: Context,
  project: Project,
  records: RecordSummary[],
  bytes: number,
): Promise<string[]> {
  const teammateOf = teammateFinder(context, project);
  const labels = await branchStatesFor(context, project).labels(records);
  const lines: string[] = [];
  let remaining = bytes - bytesOfLines([RECORDS_HEADING]);
  for (const [index, record] of records.entries()) {
    const teammate = await teammateOf(record.author);
    const facts = [recordId(record), teammate && `by teammate ${teammate}`, labels[index]];
    const line = `- ${oneLine(record.title, 100)} [${
      oneLine(facts.filter(Boolean).join(", "), 400)
    }]`;
    if ((remaining -= bytesOfLines([line])) < 0) break;
    lines.push(line);
  }
  return lines;
}

function summaryLine(sessions: number, shown: number, leftOut: number, unlisted: number): string {
  return `${count(shown, "candidate")} from ${count(sessions, "session")}.` +
    (leftOut > 0 ? ` ${leftOut} more will come in the next run, after --done.` : "") +
    (unlisted > 0 ? ` Not listed: ${count(unlisted, "record")}.` : "");
}

export async function composeDistillation(
  context: Context,
  project: Project,
  budget: number,
): Promise<Distillation> {
  const records = (await listRecords(context, project.id)).records
    .filter(({ kind }) => kind !== "scratch").sort((a, b) => b.updated - a.updated);
  const history = await readHistory(context, project);
  const laterStatements = laterStatementFinder(history);
  const changes = changeCandidates(records, laterStatements);
  const ranked = findCandidates(history, readProgress(context, project.id), records, changes);
  if (ranked.length === 0) {
    await saveRun(context, project.id, { keys: [], shown: 0, leftOut: 0 });
    return { text: "Nothing to distill.", sessions: 0, shown: 0, leftOut: 0 };
  }
  const closing = closingInstructions(project.id);
  const bytes = budget - missingNamesBytes(budget) -
    bytesOfLines([HEAD, summaryLine(1e5, 1e5, 1e5, 1e5), closing]);
  const openRecords = records.filter(({ status }) => isOpen(status));
  const listed = await recordLines(context, project, openRecords, bytes * RECORDS_SHARE);
  const recordSection = listed.length > 0 ? [RECORDS_HEADING, ...listed] : [];
  const texts = fitCandidates(
    ranked,
    bytes - bytesOfLines(recordSection),
    evidenceFinder(context, project.id, history, records, laterStatements),
    context.env.now(),
  );
  const candidates = [...texts.keys()];
  const sections = KINDS.flatMap((kind) => {
    const lines = [...texts].flatMap(([candidate, text]) => candidate.kind === kind ? text : []);
    return lines.length > 0 ? [SECTIONS[kind][0], ...lines] : [];
  });
  const [shown, leftOut] = [texts.size, ranked.length - texts.size];
  const sessionsOf = (list: Candidate[]): number =>
    countSessionsOfKeys(list.flatMap(({ keys }) => keys));
  const unlisted = openRecords.length - listed.length;
  const summary = summaryLine(sessionsOf(candidates), shown, leftOut, unlisted);
  await saveRun(context, project.id, {
    keys: candidates.flatMap(({ keys }) => keys),
    shown,
    leftOut,
  });
  return {
    text: [HEAD, ...sections, ...recordSection, summary, closing].join("\n"),
    sessions: sessionsOf(ranked),
    shown,
    leftOut,
    names: namesIn(candidates.flatMap((one) => one.kind === "failure" ? [] : one.text)),
  };
}
