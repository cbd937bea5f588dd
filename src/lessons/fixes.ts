/**
 * Derives a fix by comparing a failed command with a later passing command, and applies a fix to
 * another command.
 */
import { type CommandForm, commandOf } from "./command_forms.ts";

export type Fix =
  /** Run these, and then the same command again. */
  | { first: string[] }
  /** Replace the command's leading words `from` with `to`, and append the options `add`. */
  | { from: string[]; to: string[]; add: string[] };

const MAX_PREPARATIONS = 2;

/**
 * Returns whether a command may have changed the environment for a retry (an install, a build, a
 * formatter), and did not just inspect it.
 */
export function isPreparation({ key, check, options }: CommandForm): boolean {
  if (/^(?:git (?:add|commit|push)|gh\b|(?:python|node|ruby|perl)$)/.test(key)) return false;
  const writesFixes = /fix|write/.test([key, ...options].join(" "));
  return !check || check === "build" || writesFixes ||
    (check === "format" && !options.includes("--check"));
}

const subcommandsOf = ({ key }: CommandForm): string => key.split(" ").slice(1).join(" ");

/**
 * Returns whether two commands do the same job. A run of only some tests is not the same as a full
 * run.
 */
function isSameJob(failed: CommandForm, passed: CommandForm): boolean {
  if (passed.limitedTo && !failed.limitedTo) return false;
  if (
    failed.key === passed.key ||
    (subcommandsOf(failed) && subcommandsOf(failed) === subcommandsOf(passed))
  ) {
    return true;
  }
  return !!failed.check && failed.check === passed.check;
}

/**
 * Returns the rewrite that turns `failed` into `passed`. For example, `pytest` and `uv run pytest`
 * give `{ from: [], to: ["uv", "run"], add: [] }`.
 */
function rewriteBetween(failed: CommandForm, passed: CommandForm): Fix | undefined {
  const [from, to] = [[...failed.base], [...passed.base]];
  while (from.length > 0 && from.at(-1) === to.at(-1)) {
    from.pop();
    to.pop();
  }
  const isFlag = (word: string): boolean => word.startsWith("-") && word !== "--";
  const addedOptions = passed.options.filter((word) => !failed.options.includes(word));
  const hasRemovedOption = failed.options.some((word) => !passed.options.includes(word));
  // An added flag counts only if nothing else changed. Beside another change, the flag is seldom
  // the fix.
  const add = from.length + to.length === 0 && addedOptions.some(isFlag) && !hasRemovedOption
    ? addedOptions
    : [];
  return from.length + to.length + add.length > 0 ? { from, to, add } : undefined;
}

/**
 * Compares a passing command with the commands of a failed shell line. `commandsBetween` are the
 * preparatory commands that ran in between. Returns undefined if `passed` is unrelated, and a
 * result with no `fix` if the reason for the pass is unclear.
 */
export function fixBetween(
  failed: CommandForm[],
  passed: CommandForm,
  commandsBetween: string[],
): { fix?: Fix; base: string } | undefined {
  // `prettier --write` is not a retry of `prettier --check`.
  const comparable = failed.filter((form) =>
    !form.check || isPreparation(form) === isPreparation(passed)
  );
  const retried = comparable.find(({ key }) => key === passed.key) ??
    comparable.find((form) => isSameJob(form, passed));
  if (!retried) return undefined;
  const base = retried.base.join(" ");
  const rewrite = isSameJob(retried, passed) ? rewriteBetween(retried, passed) : undefined;
  const first = commandsBetween.filter((command) =>
    !failed.some((form) => commandOf(form) === command)
  );
  if (first.length === 0) return { base, fix: rewrite };
  return { base, fix: first.length <= MAX_PREPARATIONS && !rewrite ? { first } : undefined };
}

/**
 * Returns the command with the fix applied, or undefined if the fix does not apply or is already
 * applied.
 */
export function applyFix(
  fix: Exclude<Fix, { first: string[] }>,
  form: CommandForm,
): string | undefined {
  const { from, to, add } = fix;
  const startsWith = (words: string[]): boolean =>
    words.every((word, index) => form.base[index] === word);
  const isApplied = add.length > 0
    ? add.every((word) => form.options.includes(word))
    : to.length > from.length && startsWith(to);
  if (!startsWith(from) || isApplied) return undefined;
  return commandOf({
    ...form,
    base: [...to, ...form.base.slice(from.length)],
    options: [...form.options, ...add.filter((word) => !form.options.includes(word))],
  });
}
