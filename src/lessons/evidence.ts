/**
 * Folds one session's entries into evidence for lessons: which commands passed, which errors
 * occurred, and which commands fixed them.
 *
 * For example, if `npm test` fails, `npm ci` passes, and then `npm test` passes with no edit in
 * between, the error is recorded with the fix `{ first: ["npm ci"] }`.
 */
import { shellHintOf } from "../text/commands/shell_hint.ts";
import type { Entry } from "../vault/sessions/session.ts";
import { isAllowedPreparation } from "./allowed/preparations.ts";
import { type Fix, fixBetween, isPreparation } from "./fixes.ts";
import { branchOfLastJob, type CommandForm, commandOf, formsOf } from "./command_forms.ts";
import { cueIn, errorSignature } from "./error_signature.ts";
import { type FileChanges, foldFileChanges, notePresent } from "./file_changes.ts";
import { type UnshownChange, unshownChanges } from "./unshown_changes.ts";

/**
 * A branch, and when a session first ran a command on it. Here and below, the name is empty if the
 * branch is not known.
 */
export type BranchVisit = [branch: string, at: number];

/** A check that passed. */
export interface Pass
  extends Pick<CommandForm, "limitedTo" | "script" | "paths" | "possiblePaths"> {
  command: string;
  /** The command without its selectors, if that is certainly valid. */
  unlimited?: string;
  /** The branches on which the command passed. */
  branches: string[];
}

/** The results in one session of all the commands that share a `base` (see `CommandForm`). */
export interface CommandUse extends Pick<CommandForm, "key" | "check"> {
  base: string;
  /** The commands that passed, latest last. Recorded for checks only. */
  passed: Pass[];
  /** The branches on which the commands ran. */
  branches: string[];
  /** The error signature of the first run, if the first run failed. */
  firstError?: string;
  /** Set if the first run failed, and ran only some files or tests. */
  wasLimited?: boolean;
  /** Set when the last run reported that the program or script does not exist. */
  isMissing?: boolean;
}

/**
 * An error that occurred, and its fix if commands alone fixed it. `error` is the error's signature.
 */
export interface SeenError {
  error: string;
  /** A phrase from the error line. It is only searched for in output, and never shown. */
  cue: string;
  /** The programs in the failed shell line, and the `base` of the command that was fixed. */
  programs: string[];
  base?: string;
  fix?: Fix;
  /** The branch on which the error was fixed, or else occurred. */
  branch: string;
}

export interface SessionEvidence extends FileChanges {
  /** When the session's last command was run. */
  at: number;
  uses: CommandUse[];
  errors: SeenError[];
  branchVisits: BranchVisit[];
}

interface Run {
  call: string;
  branch: string;
  /** Set if the line began with a checkout, whose branch only a later entry can name. */
  awaitsBranch?: boolean;
  forms: (CommandForm | undefined)[];
  changes: UnshownChange[];
  /** Unset until the call's result arrives. */
  ok?: boolean;
  error?: string;
  cue?: string;
  isMissing?: boolean;
}

/** A recent error for which a fix may still follow. */
interface UnresolvedError {
  error: string;
  forms: CommandForm[];
  /** The unshown changes of the failed line, which are no fix when they are made again. */
  changes: UnshownChange[];
  /** How many commands have run since the error. */
  commandsSince: number;
  /** The commands since the error that may have prepared for a retry, such as an install. */
  preparations: string[];
}

/** The evidence, plus the state that is needed to fold in further entries. */
export interface EvidenceState extends SessionEvidence {
  /** The top of the session's work tree. */
  top?: string;
  /** The branch that the session is on. */
  branch?: string;
  /** Calls that are not counted yet, because an error entry may still follow the result entry. */
  pendingRuns: Run[];
  unresolved: UnresolvedError[];
}

const MAX_KEPT = { uses: 24, errors: 24, forms: 3, runs: 12 };
/** A longer command can show a fix, but would take too much of the brief as a working command. */
const MAX_PASS_CHARS = 200;
/** A fix counts only if it comes within this many commands of the error. */
const MAX_COMMANDS_TO_FIX = 8;
const MISSING_COMMAND =
  /command not found|is not recognized as |: not found$|missing script|^\S+: (?:No module named|can't open file)|script not found|no rule to make target|(?:unknown|unrecognized|no such) (?:sub)?(?:command|task)|(?:command|task) .{1,60} not found/i;

export const emptyEvidenceState = (): EvidenceState => ({
  at: 0,
  uses: [],
  errors: [],
  branchVisits: [],
  created: [],
  removed: [],
  pendingRuns: [],
  unresolved: [],
});

/** Flags and verbs with which a check only lists, explains or waits, and so proves nothing. */
const RUNS_NO_CHECK =
  /[ :](?:-h|--co|--(?:collect-only|list[\w-]*|dry-?run|no-?run|notest|fixtures|markers|init|show-?config|print-config|watch(?:All)?|ui)|watch)(?: |$)|\b(?:make .*-n|go test (?:.* )?-c|tsc -v|tox -[la]v?|nox -l)\b/i;

function notePass(use: CommandUse, form: CommandForm, branch: string): void {
  const { limitedTo, script, paths, possiblePaths, unlimitedOptions: options } = form;
  const command = commandOf(form);
  if (command.length > MAX_PASS_CHARS || RUNS_NO_CHECK.test(command)) return;
  const earlier = use.passed.find((pass) => pass.command === command);
  use.passed = [...use.passed.filter((pass) => pass !== earlier), {
    command,
    unlimited: options && commandOf({ ...form, options }),
    limitedTo,
    script,
    paths: paths?.length ? paths : undefined,
    possiblePaths: possiblePaths?.length ? possiblePaths : undefined,
    branches: [...new Set([...earlier?.branches ?? [], branch])],
  }];
  // Runs of single tests must not push out a run of the whole check.
  const oldestLimited = use.passed.slice(0, -1).findIndex((pass) => pass.limitedTo);
  if (use.passed.length > MAX_KEPT.forms) use.passed.splice(Math.max(0, oldestLimited), 1);
}

function countUse(
  state: EvidenceState,
  form: CommandForm,
  { ok, error, isMissing, forms, branch }: Run,
): void {
  const base = form.base.join(" ");
  const existing = state.uses.find((use) => use.base === base);
  // When a shell line with several commands fails, there is no telling which command failed.
  if (!ok && forms.length > 1) return;
  if (!existing && state.uses.length >= MAX_KEPT.uses) {
    const evictableIndex = state.uses.findIndex((use) =>
      !use.check && (!use.firstError || form.check)
    );
    if (evictableIndex < 0) return;
    state.uses.splice(evictableIndex, 1);
  }
  const use = existing ??
    { key: form.key, check: form.check, base, passed: [], branches: [] };
  if (!existing && !ok) {
    use.firstError = error ?? "";
    use.wasLimited = form.limitedTo && true;
  }
  if (!existing) state.uses.push(use);
  if (!use.branches.includes(branch)) use.branches.push(branch);
  use.isMissing = !ok && isMissing || undefined;
  if (ok && form.check) notePass(use, form, branch);
}

/**
 * Returns whether a run ends the search for an error's fix: the run is a successful retry, whose fix
 * is then recorded, or has made a change that no lesson can name. Otherwise collects the run's
 * preparatory commands.
 */
function tryResolve(
  state: EvidenceState,
  unresolved: UnresolvedError,
  { ok, forms, changes, branch }: Run,
): boolean {
  const firstChange = changes.find(({ fingerprint }) =>
    !unresolved.changes.some((change) => change.fingerprint === fingerprint)
  );
  // In a line that failed, all the commands but the last may have done their work.
  const done = ok ? forms : forms.slice(0, -1);
  for (const form of done.slice(0, firstChange?.position)) {
    if (!form) continue;
    const resolution = ok && fixBetween(unresolved.forms, form, unresolved.preparations);
    if (resolution) {
      const seenError = state.errors.find(({ error }) => error === unresolved.error);
      if (seenError && resolution.fix && !seenError.fix) {
        Object.assign(seenError, resolution, { branch });
      }
      return true;
    }
    if (isPreparation(form) && (ok || !isAllowedPreparation(commandOf(form)))) {
      unresolved.preparations = [...new Set([...unresolved.preparations, commandOf(form)])];
    }
  }
  return !!firstChange;
}

function countRun(state: EvidenceState, run: Run): void {
  const forms = run.forms.flatMap((form) => form ?? []);
  for (const form of forms) countUse(state, form, run);
  state.unresolved = state.unresolved.filter((unresolved) =>
    !tryResolve(state, unresolved, run) &&
    ++unresolved.commandsSince < MAX_COMMANDS_TO_FIX
  );
  const { error, cue = "", branch, changes } = run;
  if (run.ok || !error || forms.length === 0) return;
  if (!state.errors.some((seenError) => seenError.error === error)) {
    const programs = [...new Set(forms.map(({ key }) => key.split(" ")[0] ?? ""))];
    state.errors = [...state.errors, { error, cue, programs, branch }].slice(-MAX_KEPT.errors);
  }
  state.unresolved = state.unresolved.filter((unresolved) => unresolved.error !== error);
  state.unresolved.push({ error, forms, changes, commandsSince: 0, preparations: [] });
}

/** Counts the pending runs whose results have arrived. */
function countFinishedRuns(state: EvidenceState): void {
  for (const run of state.pendingRuns) if (run.ok !== undefined) countRun(state, run);
  state.pendingRuns = state.pendingRuns.filter(({ ok }) => ok === undefined).slice(-MAX_KEPT.runs);
}

/**
 * Returns the state with the last finished runs counted too, without changing `state`. The fold
 * itself counts runs only at the next tool call, so that the state does not depend on where folding
 * was paused.
 */
export function withFinishedRunsCounted(state: EvidenceState): EvidenceState {
  if (state.pendingRuns.length === 0) return state;
  const copy = structuredClone(state);
  countFinishedRuns(copy);
  return copy;
}

/** Notes that a command ran on a branch, and returns the branch's name for the evidence. */
function visit({ branchVisits }: EvidenceState, name: string | undefined, at: number): string {
  // Hosts report a detached HEAD as a branch of that name.
  const branch = name === "HEAD" ? "" : name ?? "";
  if (!branchVisits.some(([visited]) => visited === branch)) branchVisits.push([branch, at]);
  return branch;
}

export function foldEvidence(state: EvidenceState, entry: Entry): void {
  const run = "call" in entry && state.pendingRuns.find(({ call }) => call === entry.call);
  if (entry.type === "session") Object.assign(state, { top: entry.worktree, branch: entry.branch });
  else if (entry.type === "branch") {
    state.branch = entry.branch;
    for (const run of state.pendingRuns.filter(({ awaitsBranch }) => awaitsBranch)) {
      Object.assign(run, { branch: visit(state, entry.branch, entry.at), awaitsBranch: false });
    }
  } else if (entry.type === "tool") {
    countFinishedRuns(state);
    if (entry.edits) state.unresolved = [];
    const shell = shellHintOf(entry, state.top);
    const forms = formsOf(entry.command ?? "", { top: state.top, folder: entry.folder }, shell);
    // The files of a command that runs exist, unless this very line goes on to remove them.
    notePresent(state, forms.flatMap((form) => form?.paths ?? []));
    foldFileChanges(state, entry, state.top);
    const changes = unshownChanges(entry.command ?? "", forms, shell);
    if (forms.length === 0 && changes.length > 0) state.unresolved = [];
    if (forms.length === 0) return;
    const switchedTo = branchOfLastJob(entry.command ?? "", shell);
    const branch = visit(state, switchedTo || state.branch, entry.at);
    state.pendingRuns.push({
      call: entry.call,
      branch,
      forms,
      changes,
      awaitsBranch: switchedTo === "",
    });
    state.at = Math.max(state.at, entry.at);
  } else if (run && entry.type === "result") run.ok = entry.ok;
  else if (run && entry.type === "error") {
    run.ok = false;
    run.error = errorSignature(entry.text, state.top);
    run.cue = cueIn(entry.text ?? "", state.top);
    run.isMissing = MISSING_COMMAND.test(entry.text ?? "");
  } else if (run && entry.type === "excused") {
    state.pendingRuns.splice(state.pendingRuns.indexOf(run), 1);
  }
}
