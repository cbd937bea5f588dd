/** Words a fix for a reader. The brief uses this file, so it must not load the shell parser. */
import { oneLine } from "../text/sanitise.ts";
import { commandFromFolder } from "./command_folder.ts";
import type { Fix, FixExample } from "./fixes.ts";

const MAX_ADVICE_BYTES = 500;

/**
 * Words a fix for a reader in `folder`. `example` is absent if the failed command may not be shown.
 * Returns undefined if the text is too long to be shown whole.
 *
 * Some agents' shells keep their folder between commands and others do not. A step that changes
 * folder goes in a subshell, so that the next command starts from the reader's folder in both.
 */
export function adviceText(
  { first, rewrite }: Fix,
  example?: Pick<FixExample, "failed" | "passed">,
  folder?: string,
): string | undefined {
  const quote = (command: string): string => `\`${commandFromFolder(command, folder)}\``;
  const steps = first?.map((step) => quote(step).replace(/^`(cd .*)`$/, "`($1)`")).join(" and ");
  const replacement = example && `use ${quote(example.passed)}, not ${quote(example.failed)}`;
  const text = rewrite
    ? replacement && (steps ? `run ${steps}, then ${replacement}` : replacement)
    : `run ${steps} ${example ? `before ${quote(example.passed)}` : "first"}`;
  return text && oneLine(text, MAX_ADVICE_BYTES) === text ? text : undefined;
}
