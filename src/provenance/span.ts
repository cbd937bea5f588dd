/** Finds where in a session a change was made. */
import { isAbsolute } from "pathe";
import { classifyMessage } from "../text/messages/classify.ts";
import { type Entry, searchableText } from "../vault/sessions/session.ts";
import { relevanceTo } from "./passage.ts";

/** A change that a session made. */
export interface Change {
  /** What the change is about, such as the commit's message and file names. */
  subject: string;
  /** The text of the line that was asked about. */
  line?: string;
  /** When the session made the change's commits, oldest first. Else the time of the last edit. */
  times: number[];
  /** The ids of the entries at `times`, where known. */
  entryIds: string[];
  /** The ids of the session's edits of the change's files. */
  editIds: string[];
  /** Set if `times` are commits. The agent's edits after a commit are other work. */
  isCommit?: boolean;
  /** Set if a subagent made the change, and was at work at `times`. */
  isDelegated?: boolean;
}

/** The indexes of a change's first edit, last edit and commit, and of the commit before them. */
export interface ChangeSpan {
  previousCommit: number;
  /** The last edit of an earlier turn, which was for other work. */
  previousWork: number;
  firstEdit: number;
  lastEdit: number;
  commit: number;
}

export const isEdit = (entry: Entry): boolean => entry.type === "tool" && !!entry.edits;
const isProjectEdit = (entry: Entry): boolean =>
  entry.type === "tool" && !!entry.edits && !!entry.paths?.some((path) => !isAbsolute(path));
export const isPrompt = ({ type }: Entry): boolean => type === "user" || type === "delegation";

/**
 * For a change that was made by commands or by subagents: returns the first and last index of the
 * turn with the most tool calls in a range.
 */
function busiestTurn(entries: Entry[], after: number, until: number): [number, number] {
  const turns: number[][] = [[]];
  for (let index = after + 1; index <= until; index++) {
    const entry = entries[index] as Entry;
    if (isPrompt(entry)) turns.push([]);
    else if (entry.type === "tool" && !/^(?:git|gh) /.test(entry.command ?? "")) {
      turns.at(-1)?.push(index);
    }
  }
  const busiest = turns.reduce((best, turn) => turn.length >= best.length ? turn : best);
  return [busiest[0] ?? until, busiest.at(-1) ?? until];
}

/**
 * Of a file's edits in several turns, keeps those of the turn whose messages share clearly the most
 * terms with a line. A correction stays together with the turn that it corrects.
 */
function editsAboutLine(entries: Entry[], edits: number[], line: string): number[] {
  const relevance = relevanceTo(line);
  const prompts = entries.flatMap((entry, index) => isPrompt(entry) ? index : []);
  const turns = [...Map.groupBy(edits, (edit) => prompts.findLastIndex((index) => index < edit))]
    .map(([turn, ownEdits]) => {
      const texts = entries.slice(prompts[turn], prompts[turn + 1])
        .flatMap((entry) =>
          isPrompt(entry) || entry.type === "agent" ? searchableText(entry) ?? "" : []
        );
      const score = Math.max(0, ...texts.map(relevance));
      return { ownEdits, score, texts };
    });
  const [best, second] = turns.toSorted((a, b) => b.score - a.score);
  if (!best || !second || best.score < Math.max(2, 1.5 * second.score)) return edits;
  let [first, last] = [turns.indexOf(best), turns.indexOf(best)];
  const isFollowUp = (index: number): boolean => {
    const [prompt = ""] = turns[index]?.texts ?? [];
    const { grade, isCorrection } = classifyMessage(prompt);
    const earlier = turns[index - 1]?.texts.join("\n") ?? "";
    return grade !== "request" || (isCorrection && relevanceTo(prompt)(earlier) > 0);
  };
  while (first > 0 && isFollowUp(first)) first--;
  while (last + 1 < turns.length && isFollowUp(last + 1)) last++;
  return turns.slice(first, last + 1).flatMap(({ ownEdits }) => ownEdits);
}

/** Returns the indexes of the change's first and last commit: by id, or else by time. */
function commitIndexes(entries: Entry[], { times, entryIds }: Change): [number, number] {
  const indexAt = (time = 0, isLast: boolean): number => {
    const named = entries.flatMap(({ id, at }, index) =>
      at === time && entryIds.includes(id) ? index : []
    );
    return named.at(isLast ? -1 : 0) ?? entries.findLastIndex(({ at }) => at <= time);
  };
  return [indexAt(times[0], false), indexAt(times.at(-1), true)];
}

export function spanOf(entries: Entry[], change: Change): ChangeSpan {
  const { line, editIds, isDelegated } = change;
  const [firstCommit, commit] = commitIndexes(entries, change);
  const edited = new Set(editIds);
  const edits = entries.flatMap(({ id }, index) => edited.has(id) && index <= commit ? index : []);
  // An agent may edit everything first and then make several commits, so the previous commit is
  // counted from the edits.
  const editBeforeFirstCommit = edits.findLast((index) => index <= firstCommit);
  const ownCall = entries.slice(0, firstCommit + 1).findLastIndex(({ type }) => type !== "commit");
  const previousCommit = entries.findLastIndex(({ type }, index) =>
    type === "commit" && index < (editBeforeFirstCommit ?? ownCall)
  );
  const sinceCommit = edits.filter((index) => index > previousCommit);
  const own = line ? editsAboutLine(entries, sinceCommit, line) : sinceCommit;
  const [firstEdit, lastEdit] = own.length > 0
    ? [Math.min(...own), Math.max(...own)]
    : isDelegated
    ? [commit, commit]
    : busiestTurn(entries, previousCommit, commit);
  const turnStart = entries.findLastIndex((entry, index) => index < firstEdit && isPrompt(entry));
  const previousWork = entries.findLastIndex((entry, index) =>
    index < turnStart && isProjectEdit(entry)
  );
  const isNarrowed = own.at(-1) !== sinceCommit.at(-1);
  return {
    previousCommit,
    previousWork,
    firstEdit,
    lastEdit,
    commit: isNarrowed ? lastEdit : commit,
  };
}
