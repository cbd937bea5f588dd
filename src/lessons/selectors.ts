/** Finds the arguments that limit a check to some files or tests. */
import type { Job } from "../text/commands/commands.ts";

export interface Selection {
  /** Set when the check was limited to certain files, or else to certain test names. */
  limitedTo?: "paths" | "names";
  /** The indexes, in the step's words, of the arguments that limit the check. */
  selectors: number[];
  /** The indexes of the operands that name all the code or all the tests, such as `tests/`. */
  wholeTrees: number[];
  /** Set if the command may be invalid without its selectors, as when one may be a flag's value. */
  mustKeepSelectors?: boolean;
}

/** Options that select individual tests, such as `-k` or `--grep`. */
const TEST_SELECTOR =
  /^(?:--?(?:run|k|t|g|grep|tests?|filter|test-?(?:name|path)-?patterns?|match|spec|example|only-testing)|-Dtest|-R)(?:=|$)/i;
const PACKAGE_FILTER = /^--(?:filter|workspace)(?:=|$)/;
/** Flags that are known to take no value. */
const SWITCH =
  /^(?:-[qvxs]+|--|--(?:verbose|quiet|run|test|check|write|fix|strict|no-[\w-]+|noEmit|noinput))$/;
/** Path arguments that mean the whole project, such as `.`, `./...` or `src/`. */
const WHOLE_TREE = /^(?:\.\/?|[./]\/\.\.\.|(?:\.\/)?(?:src|lib|tests?|spec|app)\/?)$/;
const HAS_PATH_VALUE =
  /^(?:-[cCfpP]|--(?:config|project|file|manifest-path|settings|env-file|rootdir|build|test-dir|ignore|cov)|--\w+-config)$/;

const looksLikePath = (word: string): boolean => /[/*]|::|\.[a-z]\w{0,5}$/.test(word);

/** Whether a bare word is a subcommand, a setting or a build target, and so is not a test name. */
const isSubcommandOrTarget = (key: string, word: string): boolean =>
  /^(?:run|discover|\w+=.*)$/.test(word) || /^(?:make|just|mvnw?|gradlew?) /.test(key);

/**
 * Returns what limits a check. In `pytest -n 4 tests/test_a.py -k cents`, the last three words are
 * selectors. `4` is not a selector, because a word after an unknown flag is taken as its value.
 */
export function selectionOf({ step: { words }, end, check, key }: Job): Selection {
  const selection: Selection = { selectors: [], wholeTrees: [] };
  for (let index = end; check && index < words.length; index++) {
    const [previous = "", word = ""] = [words[index - 1], words[index]];
    const followsFlag = /^--?\w[^=]*$/.test(previous) && !SWITCH.test(previous);
    if (PACKAGE_FILTER.test(word) && /^(?:npm|pnpm|turbo|bun) /.test(key)) {
      // Without the filter, the command would run in packages where nobody tried it.
      Object.assign(selection, { limitedTo: "paths", mustKeepSelectors: true });
      if (!word.includes("=")) index++;
    } else if (check === "test" && TEST_SELECTOR.test(word) && !SWITCH.test(word)) {
      selection.limitedTo ??= "names";
      selection.selectors.push(index, ...word.includes("=") ? [] : [++index]);
    } else if (WHOLE_TREE.test(word)) {
      if (!followsFlag && /\w/.test(word)) selection.wholeTrees.push(index);
    } else if (word.startsWith("-") || /^\/?\w+[:=]\w+=/.test(word)) {
      continue;
    } else if (looksLikePath(word) && !HAS_PATH_VALUE.test(previous)) {
      selection.limitedTo = "paths";
      selection.selectors.push(index);
      selection.mustKeepSelectors ||= followsFlag;
    } else if (check === "test" && !followsFlag && !isSubcommandOrTarget(key, word)) {
      selection.limitedTo ??= "names";
      selection.selectors.push(index);
    }
  }
  return selection;
}
