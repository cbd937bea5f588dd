/** Finds the user's words that came after a record was saved, and that may outdate the record. */
import { classifyMessage } from "../text/messages/classify.ts";
import { isOpen, recordId, type RecordSummary } from "../vault/records/record.ts";
import type { WordsCandidate } from "./candidates.ts";
import {
  type LaterStatement,
  mostTelling,
  SHORT_MESSAGE_CHARS,
  type Subject,
} from "./later_statements.ts";
import { differ, namingWords, stanceOf, withdraws } from "./stance.ts";
import {
  asksForInformation,
  distinctiveTerms,
  isNegative,
  recordTerms,
  subjectTerms,
} from "./wording.ts";

const MOVES_AWAY = /\b(?:migrat(?:e|ing)|mov(?:e|ing)|out|off|away)\b/i;

/** Whether a statement on a record's subject does more than repeat the record, or build on it. */
function mayOutdate(
  record: RecordSummary,
  { sentence, answer, terms, occurrence }: LaterStatement,
): boolean {
  if (asksForInformation(sentence)) return false;
  if (answer || differ(stanceOf(record.title), stanceOf(sentence))) return true;
  const isShort = occurrence.text.length <= SHORT_MESSAGE_CHARS;
  const objects = withdraws(sentence) || (isShort && MOVES_AWAY.test(sentence));
  if (objects && !isNegative(record.title)) return true;
  if (!isShort || classifyMessage(sentence).startsTask) return false;
  // With no such cue, the words must be mostly new, or bring in a new name.
  const known = recordTerms(record);
  const isNew = (term: string): boolean => !known.has(term);
  const distinctive = distinctiveTerms(terms);
  const news = distinctive.filter(isNew).length;
  return (news >= 2 && distinctive.length - news <= 1) ||
    distinctiveTerms(subjectTerms(namingWords(sentence))).some(isNew);
}

/** Returns at most two candidates for each open record: the most telling words, and the latest. */
export function changeCandidates(
  records: RecordSummary[],
  laterStatements: (subject: Subject) => LaterStatement[],
): WordsCandidate[] {
  // A trap describes a failure, which the user's words do not take back.
  const changes = records.filter(({ kind, status }) => kind !== "trap" && isOpen(status)).flatMap(
    (record) => {
      const { title, updated } = record;
      const later = laterStatements({ text: title, terms: subjectTerms(title), at: updated });
      return mostTelling(later.filter((statement) => mayOutdate(record, statement)))
        .map((statement) => ({ ...statement, record }));
    },
  );
  return [...Map.groupBy(changes, ({ occurrence }) => occurrence.source)].flatMap(
    ([source, group]) => {
      const { remark, text, score, answer } = group[0] as typeof changes[number];
      const outdates = group.map(({ record }) => record).slice(0, 3);
      return remark
        ? {
          kind: "change",
          keys: outdates.map((record) => `${source}>${recordId(record)}`),
          sessions: 1,
          firstAt: remark.at,
          weight: score,
          remark,
          text,
          terms: subjectTerms(text),
          otherWordings: [],
          outdates,
          answer,
        }
        : [];
    },
  );
}
