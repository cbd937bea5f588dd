/**
 * Derives a fix by comparing a failed command with a later passing command, and applies a fix to
 * another command. A fix is made only of what `allowed/` lists.
 */
import { isOrdinaryCheck } from "./allowed/checks.ts";
import { isAllowedPreparation } from "./allowed/preparations.ts";
import { allowedRewrite } from "./allowed/rewrites.ts";
import { type CommandForm, commandOf, formsOf } from "./command_forms.ts";

/** Replace the command's leading words `from` with `to`. With `isWhole`, they are all its words. */
interface Rewrite {
  from: string[];
  to: string[];
  isWhole?: boolean;
}

/** Run the commands `first` and then the same command again, or else rewrite the command. */
export type Fix = { first: string[] } | Rewrite;

/** The commands by which a lesson shows a fix. Both were run exactly so, from the top. */
export interface FixExample {
  failed: string;
  passed: string;
  /** Set if the commands ran only some files or tests. */
  isLimited?: boolean;
  /** The files and folders that the passing command needs. */
  paths?: string[];
}

export interface Resolution {
  /** The `base` of the command that was retried. */
  base: string;
  fix?: Fix;
  /** Absent if the retried command may not be shown, as a deployment may not. */
  example?: FixExample;
}

const MAX_PREPARATIONS = 2;

/**
 * Returns whether a command may have changed the environment for a retry (an install, a build, a
 * formatter, a migration), and did not just inspect it. If such a command is not allowed in a
 * lesson, the retry teaches nothing, because that command may have been the fix.
 */
export function isPreparation({ key, check, options }: CommandForm): boolean {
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
  if (retried.base.join(" ") !== passed.base.join(" ")) {
    return first.length === 0 ? rewriteBetween(retried, passed) : undefined;
  }
  const hasSameFlags = flagsOf(retried.options).join() === flagsOf(passed.options).join();
  const isAllowed = first.length > 0 && first.length <= MAX_PREPARATIONS &&
    first.every(isAllowedPreparation);
  return hasSameFlags && isAllowed ? { first } : undefined;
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
  const example = fix && mayBeShown(passed)
    ? {
      failed: commandOf(retried),
      passed: commandOf(passed),
      isLimited: !!passed.limitedTo,
      paths: passed.paths,
    }
    : undefined;
  return { base: retried.base.join(" "), fix, example };
}

/**
 * Returns the positions in a form's `base` at which a rewrite may start. A new wrapper goes after
 * the setup steps and variables. A rewrite from the top of the work tree also serves another
 * folder, unless it names a path.
 */
function rewritePositions({ from, to }: Rewrite, base: string[]): number[] {
  const afterCd = base[0] === "cd" ? 3 : 0;
  const namesPlace = [...from, ...to].some((word) => /^cd$|[/.]/.test(word));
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
  return rewritten && allowedRewrite(form, rewritten) ? command : undefined;
}
