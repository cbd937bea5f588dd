/**
 * Derives rejection lessons: a flag, JSON field or subcommand that a program has rejected in
 * several sessions, and has not accepted since. Such a lesson recommends no command.
 */
import { checksum } from "../system/hash.ts";
import { CHECK_TOOLS } from "../text/commands/check_kinds.ts";
import {
  FLAG_WITH_VALUE,
  LOOK_UP_PROGRAMS,
  programIndex,
  programOf,
} from "../text/commands/commands.ts";
import { readCommandLine, type ShellStep } from "../text/commands/shell.ts";
import {
  flagNamesIn,
  jsonFieldsOf,
  readUsageError,
  type UsageError,
} from "../text/commands/usage_errors.ts";
import { type ShellHint, shellHintOf } from "../text/commands/shell_hint.ts";
import type { Entry } from "../vault/sessions/session.ts";
import { errorSignature } from "./error_signature.ts";
import type { Rejection, Repair } from "./lesson.ts";

/** A word that a command gives to a program, with the statement that the program rejects it. */
interface Usage extends Pick<UsageError, "kind" | "word"> {
  program: string;
  statement: string;
}

type CalledCommand = [call: string, command: string, shell?: ShellHint];

/** What one session shows about the words that programs take. */
export interface UsageEvidence {
  /** When the session began. */
  at: number;
  /** The top of the session's work tree. */
  top?: string;
  rejected: { statement: string; word: string; error?: string }[];
  /** Fingerprints of the statements that a passing command has disproved, separated by spaces. */
  accepted: string;
  /** The commands that await their results, each with its call. */
  commands: CalledCommand[];
  /** The command whose result came last. Its error entry, if any, comes next. */
  finished?: CalledCommand;
}

const MIN_REJECTING_SESSIONS = 3;
const MAX_REJECTIONS = 20;
const MAX_KEPT = { commands: 8, rejected: 12, acceptedChars: 4000 };
/** Programs that pass their arguments on to a script, which may change from commit to commit. */
const INTERPRETERS = /^(?:python[\d.]*|node|tsx|ruby|perl|php|(?:ba|z)?sh)$/;
const VERB = /^[a-z][a-z-]*$/;
/** Flags that may stand before a subcommand: more that take a value, and those that take none. */
const GLOBAL_FLAG_WITH_VALUE = /^(?:-R|--(?:namespace|context|profile|region|hostname))$/;
const GLOBAL_SWITCH = /^(?:-[qvr]+|--(?:no-[\w-]+|quiet|silent|verbose|[\w-]+=.*))$/;

export const emptyUsageEvidence = (): UsageEvidence => ({
  at: 0,
  rejected: [],
  accepted: "",
  commands: [],
});

/**
 * Returns a program and its subcommands among the words before `end`: `gh pr diff` for `gh -R a/b pr
 * diff 3`. Returns nothing if the program is not an installed one, or if its first subcommand cannot
 * be told from a flag's value.
 */
function programAndVerbs(words: string[], end = words.length): string[] {
  const [program = ""] = words;
  if (!/^[a-z][\w-]*$/.test(program) || INTERPRETERS.test(program)) return [];
  const hasNoVerbs = LOOK_UP_PROGRAMS.has(program) || CHECK_TOOLS.has(program);
  const length = hasNoVerbs ? 1 : program === "git" ? 2 : 3;
  const found = [program];
  for (let at = 1; at < end && found.length < length; at++) {
    const [word = "", next = ""] = [words[at], words[at + 1]];
    if (VERB.test(word)) found.push(word);
    else if (FLAG_WITH_VALUE.test(word) || GLOBAL_FLAG_WITH_VALUE.test(word)) at++;
    else if (found.length > 1 || !/^[-+]/.test(word)) break;
    else if (GLOBAL_SWITCH.test(word) || word.startsWith("+") || next.startsWith("-")) continue;
    else if (VERB.test(next)) return [];
    else at++;
  }
  return found;
}

function usagesOf(step: ShellStep): Usage[] {
  const words = step.words.slice(programIndex(step.words));
  const usage = (subject: string[], kind: Usage["kind"], word: string, shown: string): Usage => ({
    kind,
    word,
    program: programOf(subject[0]),
    statement: `${subject.join(" ")} rejects the ${shown}`,
  });
  const [inner, outer] = [programAndVerbs(words), programAndVerbs(step.words)];
  const subcommands = outer.slice(1).map((verb, index) =>
    usage(outer.slice(0, index + 1), "subcommand", verb, `subcommand ${verb}`)
  );
  const flags = words.flatMap((word, index) => {
    const subject = word.startsWith("-") ? programAndVerbs(words, index) : [];
    return (subject.length > 0 ? flagNamesIn(word) : []).map((name) =>
      usage(subject, "flag", name, `flag ${word.startsWith("--") ? "--" : "-"}${name}`)
    );
  });
  const fields = (inner.length > 0 ? jsonFieldsOf(step) : []).map((name) =>
    usage(inner, "field", name, `JSON field ${name}`)
  );
  return [...subcommands, ...flags, ...fields];
}

const usagesIn = ([, command, shell]: CalledCommand): Usage[] =>
  readCommandLine(command, shell).steps.flatMap(usagesOf);
const fingerprintOf = (statement: string): string => `${checksum(statement).slice(2, 6)} `;

function noteRejection(evidence: UsageEvidence, command: CalledCommand, errorLine: string): void {
  const error = readUsageError(errorLine);
  if (!error) return;
  const statements = new Set(
    usagesIn(command).filter(({ kind, word, program }) =>
      kind === error.kind && word === error.word && (error.program ?? program) === program
    ).map(({ statement }) => statement),
  );
  // If two programs in the line were given the word, there is no telling which has rejected it.
  const [statement] = statements;
  if (!statement || statements.size > 1) return;
  evidence.accepted = evidence.accepted.replace(fingerprintOf(statement), "");
  evidence.rejected = [
    ...evidence.rejected.filter((other) => other.statement !== statement),
    { statement, word: error.word, error: errorSignature(errorLine) },
  ].slice(-MAX_KEPT.rejected);
}

function noteAcceptance(evidence: UsageEvidence, command: CalledCommand): void {
  for (const { statement } of usagesIn(command)) {
    const fingerprint = fingerprintOf(statement);
    if (!evidence.accepted.includes(fingerprint)) evidence.accepted += fingerprint;
  }
  evidence.accepted = evidence.accepted.slice(-MAX_KEPT.acceptedChars);
}

export function foldUsage(evidence: UsageEvidence, entry: Entry): void {
  if (entry.type === "session") Object.assign(evidence, { at: entry.at, top: entry.worktree });
  else if (entry.type === "tool" && entry.command) {
    const shell = shellHintOf(entry, evidence.top);
    evidence.commands.push(
      shell ? [entry.call, entry.command, shell] : [entry.call, entry.command],
    );
    evidence.commands = evidence.commands.slice(-MAX_KEPT.commands);
  } else if (entry.type === "result") {
    evidence.finished = evidence.commands.findLast(([call]) => call === entry.call);
    evidence.commands = evidence.commands.filter(([call]) => call !== entry.call);
    if (evidence.finished && entry.ok) noteAcceptance(evidence, evidence.finished);
  } else if (entry.type === "error" && evidence.finished?.[0] === entry.call) {
    noteRejection(evidence, evidence.finished, entry.text ?? "");
  }
}

/**
 * Returns the rejections, most frequent first, except those whose error a repair already warns of.
 */
export function repeatedRejections(
  sessions: [name: string, evidence: UsageEvidence][],
  repairs: Repair[],
): Rejection[] {
  const latestFirst = sessions.toSorted((a, b) => b[1].at - a[1].at || (a[0] < b[0] ? -1 : 1));
  const warnedOf = repairs.flatMap(({ warns, errors }) => warns ? errors : []);
  const occurrences = latestFirst.flatMap(([session, { rejected }], age) =>
    rejected.map((rejection) => ({ ...rejection, session, age }))
  ).filter(({ error = "" }) => !warnedOf.includes(error));
  return [...Map.groupBy(occurrences, ({ statement }) => statement)]
    .flatMap(([text, group]): Rejection[] => {
      const fingerprint = fingerprintOf(text);
      const acceptedAge = latestFirst.findIndex(([, { accepted }]) =>
        accepted.includes(fingerprint)
      );
      const since = group.filter(({ age }) => acceptedAge < 0 || age < acceptedAge);
      if (!since[0] || since.length < MIN_REJECTING_SESSIONS) return [];
      const id = `rejection-${checksum(text).slice(-8)}`;
      const sessions = since.map(({ session }) => session);
      return [{ id, kind: "rejection", text, sessions, word: since[0].word }];
    }).sort((a, b) => b.sessions.length - a.sessions.length).slice(0, MAX_REJECTIONS);
}
