/**
 * Derives a fix by comparing a failed command with a later passing command, and applies a fix to
 * another command. A fix is made only of what `allowed/` lists.
 */
import { isOrdinaryCheck } from "./allowed/checks.ts";
import { isAllowedPreparation, redirectsOf } from "./allowed/preparations.ts";
import { allowedRewrite } from "./allowed/rewrites.ts";
import { type CommandForm, commandOf, formsOf } from "./command_forms.ts";

/** Replace the command's leading words `from` with `to`. With `isWhole`, they are all its words. */
interface Rewrite {
  from: string[];
  to: string[];
  isWhole?: boolean;
}

/** Run the commands `first`, or rewrite the failed command, or do both. */
export interface Fix {
  first?: string[];
  rewrite?: Rewrite;
}

/** The commands by which a lesson shows a fix. Both run from the top of the work tree. */
export interface FixExample {
  failed: string;
  passed: string;
  /** 0 for a whole check, 1 for some files or tests, and 2 for a runner that may need operands. */
  rank: number;
}

export interface Resolution {
  /** The `base` of the command that was retried. */
  base: string;
  fix?: Fix;
  /** Empty if the retried command may not be shown, as a deployment may not. */
  examples?: FixExample[];
}

const MAX_PREPARATIONS = 2;

/**
 * Returns whether a command may have changed the environment for a retry (an install, a build, a
 * formatter, a migration), and did not just inspect it. If such a command is not allowed in a
 * lesson, the retry teaches nothing, because that command may have been the fix.
 */
export function isPreparation(
  { key, check, options }: Pick<CommandForm, "key" | "check" | "options">,
): boolean {
  if (/^(?:git (?:add|commit|push)|gh\b|(?:python|node|ruby|perl)$)/.test(key)) return false;
  const writesFixes = /\b(?:fix|write)\b/.test([key, ...flagsOf(options)].join(" "));
  return !check || check === "build" || writesFixes ||
    (check === "format" && !/\bcheck\b/.test([key, ...flagsOf(options)].join(" ")));
}

/** Returns the flags among the options, except those that only change what is printed. */
const flagsOf = (options: string[]): string[] =>
  options.filter((word) => /^-(?![qv]+$|-$|-(?:verbose|quiet|tb=\w+)$)/.test(word));

const lastVerbOf = ({ key }: CommandForm): string | undefined => key.split(" ").slice(1).at(-1);

/** Returns whether `passed` may be a retry of `failed`. */
function isSameJob(failed: CommandForm, passed: CommandForm): boolean {
  if (failed.key === passed.key) return true;
  return failed.check
    ? failed.check === passed.check
    : !!lastVerbOf(failed) && lastVerbOf(failed) === lastVerbOf(passed);
}

/**
 * Returns the rewrite that turns `failed` into `passed`, if it is allowed. For example, `pytest`
 * and `uv run pytest` give `{ from: [], to: ["uv", "run"] }`.
 */
function rewriteBetween(failed: CommandForm, passed: CommandForm): Rewrite | undefined {
  const extent = allowedRewrite(failed, passed);
  if (!extent) return undefined;
  if (extent === "whole") {
    const from = [...failed.base, ...failed.options];
    return { from, to: [...passed.base, ...passed.options], isWhole: true };
  }
  const [from, to] = [[...failed.base], [...passed.base]];
  while (from.length > 0 && from.at(-1) === to.at(-1)) {
    from.pop();
    to.pop();
  }
  return { from, to };
}

/** Returns whether a lesson may name a command as the command to run again. */
export function mayBeShown(form: CommandForm): boolean {
  return form.check ? isOrdinaryCheck(commandOf(form)) : isAllowedPreparation(commandOf(form));
}

function fixOf(retried: CommandForm, passed: CommandForm, first: string[]): Fix | undefined {
  // A run of only some tests shows nothing about a full run.
  if (passed.limitedTo && !retried.limitedTo) return undefined;
  if (first.length > MAX_PREPARATIONS || !first.every(isAllowedPreparation)) return undefined;
  if (retried.base.join(" ") !== passed.base.join(" ")) {
    const rewrite = rewriteBetween(retried, passed);
    return rewrite && (first.length > 0 ? { first, rewrite } : { rewrite });
  }
  const hasSameFlags = flagsOf(retried.options).join() === flagsOf(passed.options).join();
  return hasSameFlags && first.length > 0 ? { first } : undefined;
}

/**
 * Returns the ways to show a fix. Both sides get the same arguments, and preferably no test files,
 * which come and go: `pytest a.py` and `uv run pytest b.py` are shown as `pytest` and `uv run pytest`.
 */
function examplesOf({ rewrite }: Fix, retried: CommandForm, passed: CommandForm): FixExample[] {
  const writesFile = redirectsOf(commandOf(passed)).some((redirect) => !redirect.startsWith("<"));
  if (writesFile || !mayBeShown(passed)) return [];
  const example = (options: string[], rank: number): FixExample => ({
    failed: commandOf(rewrite?.isWhole ? retried : { base: retried.base, options }),
    passed: commandOf({ base: passed.base, options }),
    rank,
  });
  const { check, script, options, limitedTo, unlimitedOptions } = passed;
  if (!limitedTo || unlimitedOptions) return [example(unlimitedOptions ?? options, 0)];
  const hasOnlyTests = check === "test" && flagsOf(options).length === 0;
  const runner = example(options.filter((word) => word === "run"), script ? 0 : 2);
  return [example(options, 1), ...hasOnlyTests ? [runner] : []];
}

/**
 * Compares a passing command with the commands of a failed shell line. `commandsBetween` are the
 * preparatory commands that ran in between. Returns undefined if `passed` is unrelated, and a
 * result with no `fix` if the reason for the pass is unclear or is not allowed in a lesson.
 */
export function fixBetween(
  failed: CommandForm[],
  passed: CommandForm,
  commandsBetween: string[],
): Resolution | undefined {
  // `prettier --write` is not a retry of `prettier --check`.
  const comparable = failed.filter((form) =>
    !form.check || isPreparation(form) === isPreparation(passed)
  );
  const retried = comparable.find(({ key }) => key === passed.key) ??
    comparable.find((form) => isSameJob(form, passed));
  if (!retried) return undefined;
  const first = commandsBetween.filter((command) =>
    !failed.some((form) => commandOf(form) === command)
  );
  const fix = fixOf(retried, passed, first);
  // Building one package is no retry of another build, and may be what that build needs.
  if (!fix && retried.check === "build" && retried.base.join() !== passed.base.join()) {
    return undefined;
  }
  return { base: retried.base.join(" "), fix, examples: fix && examplesOf(fix, retried, passed) };
}

/**
 * Returns the positions in a form's `base` at which a rewrite may start. A new wrapper goes after
 * the setup steps and variables. A rewrite from the top of the work tree also serves another
 * folder, unless it names a path.
 */
function rewritePositions({ from, to }: Rewrite, base: string[]): number[] {
  const afterCd = base[0] === "cd" ? 3 : 0;
  const namesPlace = [...from, ...to].some((word) => /^cd$|[/.]|(?:PATH|DIR|ROOT)=/.test(word));
  if (afterCd > 0 && namesPlace) return from[0] === "cd" ? [0] : [];
  let afterVariables = base.lastIndexOf("&&") + 1;
  while (/^\w+=/.test(base[afterVariables] ?? "")) afterVariables++;
  if (to.includes("&&")) return [afterCd];
  return from.length === 0 ? [afterVariables] : [afterCd, afterVariables];
}

function rewrittenWords(
  rewrite: Rewrite,
  { base, options, paths = [], possiblePaths = [] }: CommandForm,
): string[] | undefined {
  const { from, to, isWhole } = rewrite;
  if (isWhole) return [...base, ...options].join(" ") === from.join(" ") ? to : undefined;
  const [oldFolder, newFolder] = [from, to].map((words) => words[0] === "cd" ? words[1] : ".");
  // The command's own paths would lead nowhere from another folder.
  const namesFiles = [...paths, ...possiblePaths].some((path) => path !== oldFolder);
  if (oldFolder !== newFolder && namesFiles) return undefined;
  const hasAt = (words: string[], at: number): boolean =>
    words.every((word, index) => base[at + index] === word);
  const at = rewritePositions(rewrite, base).find((at) => hasAt(from, at));
  const isApplied = to.length > from.length && ` ${base.join(" ")} `.includes(` ${to.join(" ")} `);
  if (at === undefined || isApplied) return undefined;
  return [...base.slice(0, at), ...to, ...base.slice(at + from.length), ...options];
}

/**
 * Returns the command with the rewrite applied, or undefined if the rewrite does not apply, is
 * already applied, or gives a command that is not allowed.
 */
export function applyRewrite(rewrite: Rewrite, form: CommandForm): string | undefined {
  const command = rewrittenWords(rewrite, form)?.join(" ");
  const [rewritten] = command ? formsOf(command, {}) : [];
  if (!rewritten || !allowedRewrite(form, rewritten)) return undefined;
  if (rewrite.isWhole || !rewritten.script || rewritten.key === form.key) return command;
  // A project's script may not know the runner's flags, which here only change what is printed.
  const options = rewritten.options.filter((word) => !word.startsWith("-"));
  return commandOf({ ...rewritten, options });
}
