/** What one session shows about commands: a fold over its entries, with a short look back. */
import { isBareVerdict } from "../text/commands/error_line.ts";
import { checksum } from "../system/hash.ts";
import { errorCueOf } from "../text/commands/cue.ts";
import type { Entry } from "../vault/sessions/session.ts";
import { type Fix, fixBetween, isPreparation } from "./fixes.ts";
import { commandOf, type Form, formsOf } from "./forms.ts";

/** How one way of running a command fared. */
export interface Use extends Pick<Form, "key" | "check"> {
  base: string;
  /** The whole commands that passed, latest last. */
  passed: string[];
  /** The error of its first run, if that failed. */
  firstError?: string;
  /** Set when its last run said that there is no such program or script. */
  isGone?: boolean;
}

/** An error that came up, and what put it right, if commands alone did. */
export interface Mishap {
  error: string;
  /** A phrase of its line. It is only looked for, and never shown. */
  cue: string;
  /** The programs of the line that failed, and the base of the job that was mended. */
  programs: string[];
  base?: string;
  fix?: Fix;
}

export interface Evidence {
  /** When its last command was run. */
  at: number;
  uses: Use[];
  mishaps: Mishap[];
}

interface Run {
  call: string;
  forms: (Form | undefined)[];
  /** Unset until its result comes. */
  ok?: boolean;
  error?: string;
  cue?: string;
  isGone?: boolean;
}

interface OpenMishap {
  error: string;
  forms: Form[];
  /** How many commands have run since, and those that may have prepared another try. */
  since: number;
  between: string[];
}

export interface Folding extends Evidence {
  top?: string;
  /** Calls that are not yet counted: an error line comes after its result. */
  runs: Run[];
  open: OpenMishap[];
}

const MOST = { uses: 24, mishaps: 24, forms: 3, runs: 12 };
/** A repair comes within this many commands. */
const REACH = 8;
/** How much of an error line counts. */
const COMPARED = 200;
const GONE =
  /command not found|: not found$|missing script|script not found|no rule to make target|(?:unknown|unrecognized|no such) (?:sub)?(?:command|task)|(?:command|task) .{1,60} not found/i;

export const emptyFolding = (): Folding => ({ at: 0, uses: [], mishaps: [], runs: [], open: [] });

/** The place that a message starts with differs from one time to the next, and its cause does not. */
const causeIn = (line: string): string =>
  line.replace(/^\S+[:(]\d+[:,]\d+\)?:? /, "").replace(/\b[\da-f]{7,}\b|\d+/g, "0");

/** What two sightings of one error share. It is a checksum, so no lesson can hold a tool's words. */
export function errorSignature(line: string | undefined, top?: string): string | undefined {
  if (!line || isBareVerdict(line)) return undefined;
  const cause = causeIn(top ? line.replaceAll(top, "") : line);
  return checksum(cause.replace(/\s+/g, " ").slice(0, COMPARED));
}

/** It comes from the part of the line that the signature covers, and never spans the project's path. */
function cueIn(line: string, top?: string): string {
  return errorCueOf(causeIn(top ? line.replaceAll(top, "/") : line).slice(0, COMPARED));
}

function countUse(folding: Folding, form: Form, { ok, error, isGone, forms }: Run): void {
  const base = form.base.join(" ");
  const known = folding.uses.find((use) => use.base === base);
  // Of several jobs in a line, any may be the one that failed.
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

/** Notes the fix, if this run is what an open mishap was waiting for. Says whether it was. */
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

/** Counts the runs that have their results. */
function settle(folding: Folding): void {
  for (const run of folding.runs) if (run.ok !== undefined) countRun(folding, run);
  folding.runs = folding.runs.filter(({ ok }) => ok === undefined).slice(-MOST.runs);
}

/**
 * A copy in which the last runs are counted too. The fold itself counts them only at the next call,
 * so that its state does not depend on where it was paused.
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
