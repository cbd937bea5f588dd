/**
 * Tells which projects a note concerns, when the host keeps the notes of all projects together. A
 * note such as "In shop, deploy from the release branch" is false in every other project.
 */
import { basename } from "pathe";
import { findCheckout } from "../../../projects/checkout.ts";
import { absolutePath, type Environment, isWithin } from "../../../system/environment.ts";
import { exists } from "../../../system/files.ts";

const PATH = /(?<![\w:/.~\\-])(?:~|[A-Za-z]:)?[\\/](?![\\/])[^\s`"'<>|*?,;()[\]]{2,500}/g;
/** Programs and their settings, some of which are checkouts: `/opt/homebrew`, `~/.nvm`. */
const TOOL_PATH = /^\/(?:opt\/homebrew|usr\/local|home\/linuxbrew)\b|\/\.[^/]+$/;
const PROJECT_NOUN = "(?:project|repo|repository|codebase|monorepo|workspace)";
const CJK_LETTER = "[\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af]";
const ENDS_IN_PROJECT_NOUN = new RegExp(
  `\\b(?:${PROJECT_NOUN}|cwd)(?: is)?(?: at| in)?[:= \`]+$`,
  "i",
);
const UNNAMED_PROJECT = new RegExp(
  `\\b(?:this|the current) ${PROJECT_NOUN}\\b|^\\W{0,8}(?:the|our) ${PROJECT_NOUN}\\b|^${PROJECT_NOUN}:`,
  "im",
);
/** "The worker codebase", but not "the whole codebase" or "the root of a project". */
const DESCRIBED_PROJECT = new RegExp(
  `\\b(?:the|our) (?:(?!(?:whole|entire|existing|same|a|an|any|each|every|of|in|the)\\b)\\S+ ){1,3}${PROJECT_NOUN}\\b`,
  "i",
);
/** Words with a slash between them. Some are paths, and others are "CI/CD" or "and/or". */
const SLASHED_WORDS = /(?<![\w:/.~@\\-])[\w.-]{1,100}(?:[\\/][\w.-]{0,100}){1,20}/g;
const PATH_SHAPE = /^\.|\.[a-z]{1,6}$|[\\/]$|_|^(?:src|lib|apps?|packages|scripts|tests?|docs)\//;
/**
 * A file's name, or an identifier in snake case, in camel case, with parentheses, or as
 * 'Shop.Cart'.
 */
const CODE_NAME =
  /(?<![\w./~\\-])(?:[\w-]{2,100}\.[a-z]{1,6}\b|[A-Za-z]\w{0,50}_\w{1,100}|[a-z]{2,50}[A-Z][a-z]\w{0,100}|\w{2,100}\(\)|(?<=['`])[A-Z][a-z]{1,50}\.?[A-Z][\w.]{1,100}(?=['`]))/g;
/** Names that look like code, and mean the same in every project. */
const COMMON_NAME =
  /^(?:[A-Z][a-z]+\.js|(?:README|CHANGELOG|TODO|PLAN|AGENTS|CLAUDE|GEMINI|QWEN)\.md|(?:package|package-lock|tsconfig)\.json|pyproject\.toml|requirements\.txt|console\.log|node_modules|\w+(?:Case|_case|_CASE)|.+\.(?:com|org|net|io|dev|ai))$/;
const STATES_TASTE =
  /\b(?:I|user) (?:\w+ )?(?:prefers?|likes?|dislikes?|hates?)\b|^\W*(?:my|the user's) /i;

/** How many of a note's paths are looked up on disk. */
const MAX_PATHS = 50;

const escaped = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

/** Returns the checkouts whose paths the text contains, and the paths that it calls a project. */
function foldersByPath(env: Environment, text: string): string[] {
  return [...text.matchAll(PATH)].slice(0, MAX_PATHS).flatMap(({ 0: written, index }) => {
    const path = absolutePath(env, written.replace(/[.:!]+$/, ""));
    const { top, commonDir } = findCheckout(env, path);
    if (commonDir) return TOOL_PATH.test(top) ? [] : top;
    return ENDS_IN_PROJECT_NOUN.test(text.slice(Math.max(0, index - 30), index)) ? path : [];
  });
}

/**
 * Whether the text names a folder. A name that may be an ordinary word, such as `shop`, counts only
 * where the text uses the word as a name: "in shop", "the shop repo", "shop:", or amid Chinese,
 * Japanese or Korean.
 */
function namesFolder(text: string, folder: string): boolean {
  const name = basename(folder);
  if (name.length < 2 || !text.toLowerCase().includes(name.toLowerCase())) return false;
  const word = `(?<![\\w./-])${escaped(name)}(?![\\w/-])`;
  const uses = /[^A-Za-z]|[a-z][A-Z]/.test(name) ? [word] : [
    `\`${word}\``,
    `${CJK_LETTER} ?${word}|${word} ?${CJK_LETTER}`,
    `\\b(?:in|for|on|${PROJECT_NOUN}) ["']?${word}`,
    `${word}["']? ${PROJECT_NOUN}`,
    `^\\W{0,8}${word}(?:['’]s\\b|:|$| uses\\b)`,
  ];
  return new RegExp([...uses, `${escaped(folder)}(?![\\w/-])`].join("|"), "im").test(text);
}

/**
 * Returns `HostFact.folders` for a note: the folders that the text names by path, or by the name of
 * one of `knownFolders`. The list is empty if the text speaks of "this project" without saying
 * which. The result is undefined if nothing ties the note to a project.
 */
export function foldersNamedIn(
  env: Environment,
  text: string,
  knownFolders: string[],
): string[] | undefined {
  const named = knownFolders.filter((folder) =>
    !isWithin(env.home, folder) && namesFolder(text, folder)
  );
  const byPath = foldersByPath(env, text);
  const folders = [...new Set(byPath.length > 0 ? byPath : named)].sort();
  return folders.length > 0 || UNNAMED_PROJECT.test(text) ? folders : undefined;
}

const slashedWordsIn = (text: string): string[] =>
  (text.match(SLASHED_WORDS) ?? []).slice(0, MAX_PATHS).map((words) => words.replace(/\.+$/, ""));

/**
 * Whether the text has details that hold in only one project, without naming the project: a
 * relative path, a file, an identifier, or a phrase such as "the worker codebase". A file or an
 * identifier does not count in a statement of the user's taste: "I prefer `useReducer` to
 * `useState`".
 */
export function hasProjectDetails(text: string): boolean {
  return DESCRIBED_PROJECT.test(text) ||
    slashedWordsIn(text).some((words) =>
      PATH_SHAPE.test(words) && !words.split("/").some((word) => /^[A-Z][a-z]+\.js$/.test(word))
    ) ||
    (!STATES_TASTE.test(text) && !!text.match(CODE_NAME)?.some((name) => !COMMON_NAME.test(name)));
}

/**
 * Returns the checkout, among `knownFolders`, in which most of the text's relative paths exist. The
 * result is undefined if no checkout has such a path, or if several are tied. A path needs two
 * parts, because most projects have a `src/` or a `README.md`.
 */
export function folderWithPathsIn(
  env: Environment,
  text: string,
  knownFolders: string[],
): string[] | undefined {
  const paths = slashedWordsIn(text).map((path) => path.replaceAll("\\", "/"))
    .filter((path) => /\w\/\w/.test(path) && !path.includes(".."));
  const counts = knownFolders.filter((folder) => !isWithin(env.home, folder)).map((folder) => (
    { folder, count: paths.filter((path) => exists(`${folder}/${path}`)).length }
  ));
  const most = Math.max(1, ...counts.map(({ count }) => count));
  const best = counts.filter(({ count }) => count === most).map(({ folder }) => folder);
  const checkouts = new Set(best.map((folder) => findCheckout(env, folder).main));
  return checkouts.size === 1 ? best.sort() : undefined;
}
