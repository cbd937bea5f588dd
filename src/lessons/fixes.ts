/**
 * Derives a fix by comparing a failed command with a later passing command, and applies a fix to
 * another command.
 */
import { commandOf, type Form } from "./forms.ts";

export type Fix =
  /** Run these, and then the same command again. */
  | { first: string[] }
  /** Replace the command's leading words `from` with `to`, and append the options `add`. */
  | { from: string[]; to: string[]; add: string[] };

const MOST_FIRST = 2;

/**
 * Returns whether a command may have changed the environment for a retry (an install, a build, a
 * formatter), and did not just inspect it.
 */
export function isPreparation({ key, check, options }: Form): boolean {
  if (/^(?:git (?:add|commit|push)|gh\b|(?:python|node|ruby|perl)$)/.test(key)) return false;
  const mends = /fix|write/.test([key, ...options].join(" "));
  return !check || check === "build" || mends ||
    (check === "format" && !options.includes("--check"));
}

const verbsOf = ({ key }: Form): string => key.split(" ").slice(1).join(" ");

/**
 * Returns whether two commands do the same job. A run of only some tests is not the same as a full
 * run.
 */
function isLike(failed: Form, passed: Form): boolean {
  if (passed.narrowed && !failed.narrowed) return false;
  if (failed.key === passed.key || (verbsOf(failed) && verbsOf(failed) === verbsOf(passed))) {
    return true;
  }
  return !!failed.check && failed.check === passed.check;
}

/**
 * Returns the rewrite that turns `failed` into `passed`. For example, `pytest` and `uv run pytest`
 * give `{ from: [], to: ["uv", "run"], add: [] }`.
 */
function difference(failed: Form, passed: Form): Fix | undefined {
  const [from, to] = [[...failed.base], [...passed.base]];
  while (from.length > 0 && from.at(-1) === to.at(-1)) {
    from.pop();
    to.pop();
  }
  const isFlag = (word: string): boolean => word.startsWith("-") && word !== "--";
  const gained = passed.options.filter((word) => !failed.options.includes(word));
  const isLost = failed.options.some((word) => !passed.options.includes(word));
  // An added flag counts only if nothing else changed. Beside another change, the flag is seldom
  // the fix.
  const add = from.length + to.length === 0 && gained.some(isFlag) && !isLost ? gained : [];
  return from.length + to.length + add.length > 0 ? { from, to, add } : undefined;
}

/**
 * Compares a passing command with the commands of a failed shell line. `commandsBetween` are the
 * preparatory commands that ran in between. Returns undefined if `passed` is unrelated, and a
 * result with no `fix` if the reason for the pass is unclear.
 */
export function fixBetween(
  failed: Form[],
  passed: Form,
  between: string[],
): { fix?: Fix; base: string } | undefined {
  // `prettier --write` is not a retry of `prettier --check`.
  const kin = failed.filter((form) => !form.check || isPreparation(form) === isPreparation(passed));
  const like = kin.find(({ key }) => key === passed.key) ??
    kin.find((form) => isLike(form, passed));
  if (!like) return undefined;
  const base = like.base.join(" ");
  const changed = isLike(like, passed) ? difference(like, passed) : undefined;
  const first = between.filter((command) => !failed.some((form) => commandOf(form) === command));
  if (first.length === 0) return { base, fix: changed };
  return { base, fix: first.length <= MOST_FIRST && !changed ? { first } : undefined };
}

/**
 * Returns the command with the fix applied, or undefined if the fix does not apply or is already
 * applied.
 */
export function mended(fix: Exclude<Fix, { first: string[] }>, form: Form): string | undefined {
  const { from, to, add } = fix;
  const startsWith = (words: string[]): boolean =>
    words.every((word, at) => form.base[at] === word);
  const isMade = add.length > 0
    ? add.every((word) => form.options.includes(word))
    : to.length > from.length && startsWith(to);
  if (!startsWith(from) || isMade) return undefined;
  return commandOf({
    ...form,
    base: [...to, ...form.base.slice(from.length)],
    options: [...form.options, ...add.filter((word) => !form.options.includes(word))],
  });
}
