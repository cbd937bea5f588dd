/**
 * Folds one session's entries into evidence for lessons: which commands passed, which errors
 * occurred, and which commands fixed them.
 *
 * For example, if `npm test` fails, `npm ci` passes, and then `npm test` passes with no edit in
 * between, the error is recorded with the fix `{ first: ["npm ci"] }`.
 */
import { isBareVerdict } from "../text/commands/error_line.ts";
import { checksum } from "../system/hash.ts";
import { errorCueOf } from "../text/commands/cue.ts";
import type { Entry } from "../vault/sessions/session.ts";
import { type Fix, fixBetween, isPreparation } from "./fixes.ts";
import { commandOf, type Form, formsOf } from "./forms.ts";

/** The results in one session of all the commands that share a `base` (see `CommandForm`). */
export interface Use extends Pick<Form, "key" | "check"> {
  base: string;
  /** The full commands that passed, latest last. Recorded for checks only. */
  passed: string[];
  /** The error signature of the first run, if the first run failed. */
  firstError?: string;
  /** Set when the last run reported that the program or script does not exist. */
  isGone?: boolean;
}

/**
 * An error that occurred, and its fix if commands alone fixed it. `error` is the error's signature.
 */
export interface Mishap {
  error: string;
  /** A phrase from the error line. It is only searched for in output, and never shown. */
  cue: string;
  /** The programs in the failed shell line, and the `base` of the command that was fixed. */
  programs: string[];
  base?: string;
  fix?: Fix;
}

export interface Evidence {
  /** When the session's last command was run. */
  at: number;
  uses: Use[];
  mishaps: Mishap[];
}

interface Run {
  call: string;
  forms: (Form | undefined)[];
  /** Unset until the call's result arrives. */
  ok?: boolean;
  error?: string;
  cue?: string;
  isGone?: boolean;
}

/** A recent error for which a fix may still follow. */
interface OpenMishap {
  error: string;
  forms: Form[];
  /** How many commands have run since the error. */
  since: number;
  /** The commands since the error that may have prepared for a retry, such as an install. */
  between: string[];
}

/** The evidence, plus the state that is needed to fold in further entries. */
export interface Folding extends Evidence {
  /** The top of the session's work tree. */
  top?: string;
  /** Calls that are not counted yet, because an error entry may still follow the result entry. */
  runs: Run[];
  open: OpenMishap[];
}

const MOST = { uses: 24, mishaps: 24, forms: 3, runs: 12 };
/** A fix counts only if it comes within this many commands of the error. */
const REACH = 8;
/** How much of an error line goes into its signature. */
const COMPARED = 200;
const GONE =
  /command not found|: not found$|missing script|script not found|no rule to make target|(?:unknown|unrecognized|no such) (?:sub)?(?:command|task)|(?:command|task) .{1,60} not found/i;

export const emptyFolding = (): Folding => ({ at: 0, uses: [], mishaps: [], runs: [], open: [] });

/**
 * Removes what varies between occurrences of an error: drops a leading `file:line:column`, and
 * replaces numbers and hashes with 0.
 */
const causeIn = (line: string): string =>
  line.replace(/^\S+[:(]\d+[:,]\d+\)?:? /, "").replace(/\b[\da-f]{7,}\b|\d+/g, "0");

/**
 * Returns a value that is equal for two occurrences of the same error. The value is a checksum, so
 * that a lesson never contains a tool's output.
 */
export function errorSignature(line: string | undefined, top?: string): string | undefined {
  if (!line || isBareVerdict(line)) return undefined;
  const cause = causeIn(top ? line.replaceAll(top, "") : line);
  return checksum(cause.replace(/\s+/g, " ").slice(0, COMPARED));
}

/**
 * Returns a phrase by which to spot the error in output. The phrase comes from the part of the line
 * that the signature covers, and never includes the project's path.
 */
function cueIn(line: string, top?: string): string {
  return errorCueOf(causeIn(top ? line.replaceAll(top, "/") : line).slice(0, COMPARED));
}

function countUse(folding: Folding, form: Form, { ok, error, isGone, forms }: Run): void {
  const base = form.base.join(" ");
  const known = folding.uses.find((use) => use.base === base);
  // When a shell line with several commands fails, there is no telling which command failed.
  if (!ok && forms.length > 1) return;
  if (!known && folding.uses.length >= MOST.uses) {
    const spare = folding.uses.findIndex((use) => !use.check && !use.firstError);
    if (spare < 0) return;
    folding.uses.splice(spare, 1);
  }
  const use = known ?? { key: form.key, check: form.check, base, passed: [] };
  if (!known && !ok) use.firstError = error ?? "";
  if (!known) folding.uses.push(use);
  const command = commandOf(form);
  use.isGone = !ok && isGone || undefined;
  if (ok && form.check) {
    use.passed = [...use.passed.filter((other) => other !== command), command].slice(-MOST.forms);
  }
}

/**
 * Returns whether this passing run is a successful retry of the unresolved error, and if so records
 * the fix. Otherwise collects the run's preparatory commands.
 */
function closes(folding: Folding, open: OpenMishap, { forms }: Run): boolean {
  for (const passed of forms) {
    if (!passed) continue;
    const found = fixBetween(open.forms, passed, open.between);
    if (found) {
      const mishap = folding.mishaps.find(({ error }) => error === open.error);
      if (mishap && found.fix && !mishap.fix) Object.assign(mishap, found);
      return true;
    }
    if (isPreparation(passed)) open.between = [...new Set([...open.between, commandOf(passed)])];
  }
  return false;
}

function countRun(folding: Folding, run: Run): void {
  const forms = run.forms.flatMap((form) => form ?? []);
  for (const form of forms) countUse(folding, form, run);
  folding.open = folding.open.filter((open) =>
    !(run.ok && closes(folding, open, run)) && ++open.since < REACH
  );
  const { error, cue = "" } = run;
  if (run.ok || !error || forms.length === 0) return;
  if (!folding.mishaps.some((mishap) => mishap.error === error)) {
    const programs = [...new Set(forms.map(({ key }) => key.split(" ")[0] ?? ""))];
    folding.mishaps = [...folding.mishaps, { error, cue, programs }].slice(-MOST.mishaps);
  }
  folding.open = folding.open.filter((open) => open.error !== error);
  folding.open.push({ error, forms, since: 0, between: [] });
}

/** Counts the pending runs whose results have arrived. */
function settle(folding: Folding): void {
  for (const run of folding.runs) if (run.ok !== undefined) countRun(folding, run);
  folding.runs = folding.runs.filter(({ ok }) => ok === undefined).slice(-MOST.runs);
}

/**
 * Returns the state with the last finished runs counted too, without changing `state`. The fold
 * itself counts runs only at the next tool call, so that the state does not depend on where folding
 * was paused.
 */
export function settled(folding: Folding): Folding {
  if (folding.runs.length === 0) return folding;
  const copy = structuredClone(folding);
  settle(copy);
  return copy;
}

export function foldEvidence(folding: Folding, entry: Entry): void {
  const run = "call" in entry && folding.runs.find(({ call }) => call === entry.call);
  if (entry.type === "session") folding.top = entry.worktree;
  else if (entry.type === "tool") {
    settle(folding);
    if (entry.edits) folding.open = [];
    const forms = formsOf(entry.command ?? "", { top: folding.top, folder: entry.folder });
    if (forms.length === 0) return;
    folding.runs.push({ call: entry.call, forms });
    folding.at = Math.max(folding.at, entry.at);
  } else if (run && entry.type === "result") run.ok = entry.ok;
  else if (run && entry.type === "error") {
    run.ok = false;
    run.error = errorSignature(entry.text, folding.top);
    run.cue = cueIn(entry.text ?? "", folding.top);
    run.isGone = GONE.test(entry.text ?? "");
  } else if (run && entry.type === "excused") folding.runs.splice(folding.runs.indexOf(run), 1);
}
