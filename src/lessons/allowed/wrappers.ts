/**
 * Takes a command apart into its setup steps, variables, wrappers and core, and refuses a command
 * with a setup step or a wrapper that is not listed here.
 *
 * For example, `cd api && CI=1 uv run --with pyyaml pytest -q` has the setup step `cd api`, the
 * variable `CI=1`, the wrapper `uv run --with pyyaml` and the core `pytest -q`.
 */
import { programIndex, programOf } from "../../text/commands/commands.ts";
import { type FileRedirect, parseShellSteps, type ShellStep } from "../../text/commands/shell.ts";
import { hasRemoteUrl, namesSharedEnvironment } from "./variables.ts";

export interface CommandParts {
  /** The `NAME=value` words, whether they are exported, given to `env` or put before the program. */
  variables: string[];
  /** The program that does the work, and its arguments, without quotes. */
  core: string[];
  /** Whether the command reads `.env`, which may set anything. */
  readsEnvFile: boolean;
}

/** Joins patterns in which `VALUE` stands for one word, and `PACKAGE` for a registry's package. */
export const grammar = (...patterns: RegExp[]): string =>
  patterns.map(({ source }) => `(?:${source})`).join("|")
    .replaceAll(
      "PACKAGE",
      /(?:@[\w.-]+\/)?\w[\w.-]*(?:\[[\w,-]+\])?(?:(?:@[\^~]?|[=<>~]=|[<>])[\w.*,<>=-]+)?/.source,
    )
    .replaceAll("VALUE", /[^\s-]\S*/.source);

const TEST_ENV_FILE = /(?:[\w./-]+\/)?\.env\.(?:test(?:ing)?|ci|dev|development|example)/.source;
const SETUP_STEP = new RegExp(`^(?:${
  grammar(
    /cd VALUE/,
    /(?:source|\.) \S*(?:\/(?:bin|Scripts)\/(?:activate|[Aa]ctivate\.ps1)|\/nvm\.sh|\/\.cargo\/env|\/sdkman-init\.sh|\/conda\.sh|\/asdf\.sh)/,
    /(?:nvm|fnm|rvm) use(?: VALUE| --lts| --silent)*|(?:conda|mamba|micromamba) activate(?: VALUE)?/,
  )
}|(?:source|\\.) ${TEST_ENV_FILE})$`);

/** The flags by which a package manager or a build tool picks a folder or a workspace's packages. */
export const WORKSPACE_FLAGS =
  /(?:-[CFw]|--(?:filter|workspace|prefix|dir|cwd|directory|project|package))[ =]VALUE|-[rw]|--(?:recursive|workspaces|workspace-root)/;

/** Each pattern matches a wrapper with all the flags that it may have. */
const WRAPPER = new RegExp(`^(?:${
  grammar(
    /env(?: -u \w+)*|cross-env|time|nice|g?timeout \d+[smh]?|xvfb-run(?: -a| --auto-servernum)?|rtk(?: proxy)?/,
    /(?:npx|bunx|pnpx|npm (?:exec|x)|bun x|(?:pnpm|yarn) dlx)(?: -y| --yes| --no| --no-install| --bun| (?:-p|--package)[ =]PACKAGE)*/,
    new RegExp(`(?:pnpm|npm|yarn)(?: (?:${WORKSPACE_FLAGS.source}))* exec|corepack`),
    /(?:uv run|uvx|uv tool run)(?: --(?:with|from)[ =]PACKAGE| (?:-p|--(?:python|extra|(?:only-|no-)?group|package|project|directory|with-requirements|with-editable))[ =]VALUE| -q| --(?:quiet|frozen|locked|offline|isolated|active|exact|dev|no-(?:sync|project|cache|dev|progress|default-groups|editable)|all-(?:extras|groups|packages)))*(?: -m)?/,
    /(?:poetry(?: (?:-[CP]|--directory|--project)[ =]VALUE)?|pipenv|pdm|hatch|rye|pixi|pipx|devbox|volta) run|(?:conda|mamba|micromamba) run(?: (?:-n|--name) VALUE| --no-capture-output)*/,
    /(?:python[\d.]*|py(?: -3[\d.]*)?)(?: -[uBI]| -[WX] VALUE)* -m|coverage run(?: -[ap]| --(?:branch|append|parallel-mode)| --(?:source|rcfile|omit|include)[ =]VALUE)*(?: -m)?/,
    /(?:bundle|composer|asdf|rbenv|pyenv|nodenv|ddev) exec|direnv exec \.|rustup run VALUE|fvm|xcrun|sail/,
    /mise (?:exec|x)(?: PACKAGE)*(?= --)|fnm exec(?: --using=\S+)?|nvm exec [\d.v]+|nix develop(?: \.\S*)? (?:-c|--command)/,
    new RegExp(`dotenvx?(?: run)? -[ef] ${TEST_ENV_FILE}`),
    /(?:docker|podman)[ -]compose(?: -f VALUE)* (?:exec|run)(?: --rm| -T| --no-deps| -w VALUE| -e(?= \w+=) VALUE)* \w[\w.-]*/,
    /(?:docker|podman) exec(?: -i| -t| -it| -w VALUE)* \w[\w.-]*/,
    /(?:docker|podman) run --rm(?: -i| -t| -it| -w VALUE| -v (?:\.|\$\{?PWD\}?):\S+)* \w[\w./:-]*/,
    /doppler run(?: (?:-p|--project)[ =]VALUE| (?:-c|--config)[ =](?:dev|test|ci|local)\w*)*/,
    /infisical run(?: --env[ =](?:dev|test|ci|local)\w*)?|dotenv(?:x run| run| -c)?/,
    /with[-_](?:test[-_])?env(?:\.sh)?/,
  )
})(?: --)?(?= [^\\s-])`);

/** Returns the words as one text for the patterns, with the program under its plain name. */
export const textOf = ([program, ...args]: string[]): string =>
  [programOf(program), ...args].map((word) => word.replace(/\s/g, "_") || "_").join(" ");

/** Removes the listed wrappers from the front of `words`, and collects the variables among them. */
function unwrap(words: string[], variables: string[]): string[] | undefined {
  if (/^\w+=/.test(words[0] ?? "")) {
    variables.push(words[0] ?? "");
    return unwrap(words.slice(1), variables);
  }
  const wrapper = WRAPPER.exec(textOf(words))?.[0];
  if (!wrapper) return words.length > 0 && programIndex(words) === 0 ? words : undefined;
  if (namesSharedEnvironment(wrapper)) return undefined;
  const length = wrapper.split(" ").length;
  variables.push(...words.slice(0, length).filter((word) => /^\w+=(?!=)/.test(word)));
  return unwrap(words.slice(length), variables);
}

/** Whether a redirection reads a file, or writes an ordinary file inside the project. */
const isPlainRedirect = ({ operator, file }: FileRedirect): boolean =>
  operator === "<" || /^(?:\.\/)?\w[\w./-]*$|^\/dev\/null$/.test(file);

/** Whether a step is only chained with `&&`: no pipe, `;`, `||`, `&`, loop or substitution. */
const isPlainStep = (step: ShellStep): boolean =>
  !step.isNested && !step.readsPipe && !step.isStatusHidden && !step.isBackground &&
  step.input === undefined && step.redirects.every(isPlainRedirect);

/** Returns a command's parts, or undefined if the command is not built from the listed parts. */
export function commandParts(command: string): CommandParts | undefined {
  const steps = parseShellSteps(command);
  const last = steps.at(-1);
  if (!last || !steps.every(isPlainStep) || last.words.some(hasRemoteUrl)) return undefined;
  const variables = steps.flatMap((step) => step.variables);
  let readsEnvFile = false;
  for (const { words } of steps.slice(0, -1)) {
    const text = words.map((word) => word.replace(/\s/g, "_")).join(" ");
    if (words[0] === "export") variables.push(...words.slice(1));
    else if (/^(?:source|\.) (?:\.\/)?\.env(?:\.local)?$/.test(text)) readsEnvFile = true;
    else if (!SETUP_STEP.test(text)) return undefined;
  }
  const core = unwrap(last.words, variables);
  readsEnvFile ||= /\bdotenvx?(?: run| -c)? (?!-[ef] |run )/.test(last.words.join(" "));
  return core && { variables, core, readsEnvFile };
}
