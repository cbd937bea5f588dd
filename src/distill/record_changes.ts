/** Finds the user's words that came after a record was saved, and that may outdate the record. */
import { takesBack } from "../provenance/later_words.ts";
import { classifyMessage } from "../text/messages/classify.ts";
import { isOpen, recordId, type RecordSummary } from "../vault/records/record.ts";
import type { WordsCandidate } from "./candidates.ts";
import { type LaterStatement, mostTelling, type Subject } from "./later_statements.ts";
import { differ, stanceOf, withoutReminder } from "./stance.ts";
import {
  asksForInformation,
  distinctiveTerms,
  isNegative,
  recordTerms,
  subjectTerms,
} from "./wording.ts";

const MOVES_AWAY = /\b(?:migrat(?:e|ing)|mov(?:e|ing)|out|off|away)\b/i;

/** Whether a statement on a record's subject does more than repeat the record, or build on it. */
function mayOutdate(record: RecordSummary, { sentence, answer, terms }: LaterStatement): boolean {
  if (asksForInformation(sentence)) return false;
  if (answer || differ(stanceOf(record.title), stanceOf(sentence))) return true;
  const words = withoutReminder(sentence);
  if (!isNegative(record.title) && (takesBack(words) || MOVES_AWAY.test(words))) return true;
  const known = recordTerms(record);
  return !classifyMessage(sentence).startsTask &&
    distinctiveTerms(terms).filter((term) => !known.has(term)).length >= 2;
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
