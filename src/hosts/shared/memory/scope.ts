/**
 * Tells which projects a note concerns, when the host keeps the notes of all projects together. A
 * note such as "In shop, deploy from the release branch" is false in every other project.
 */
import { basename } from "pathe";
import { findCheckout } from "../../../projects/checkout.ts";
import { absolutePath, type Environment, isWithin } from "../../../system/environment.ts";

const PATH = /(?<![\w:/.~\\-])(?:~|[A-Za-z]:)?[\\/](?![\\/])[^\s`"'<>|*?,;()[\]]{2,500}/g;
/** Programs and their settings, some of which are checkouts: `/opt/homebrew`, `~/.nvm`. */
const TOOL_PATH = /^\/(?:opt\/homebrew|usr\/local|home\/linuxbrew)\b|\/\.[^/]+$/;
const PROJECT_NOUN = "(?:project|repo|repository|codebase|monorepo|workspace)";
const ENDS_IN_PROJECT_NOUN = new RegExp(
  `\\b(?:${PROJECT_NOUN}|cwd)(?: is)?(?: at| in)?[:= \`]+$`,
  "i",
);
const UNNAMED_PROJECT = new RegExp(
  `\\b(?:this|the current) ${PROJECT_NOUN}\\b|^\\W*(?:the|our) ${PROJECT_NOUN}\\b|^${PROJECT_NOUN}:`,
  "im",
);

const escaped = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

/** Returns the checkouts whose paths the text contains, and the paths that it calls a project. */
function foldersByPath(env: Environment, text: string): string[] {
  return [...text.matchAll(PATH)].flatMap(({ 0: written, index }) => {
    const path = absolutePath(env, written.replace(/[.:!]+$/, ""));
    const { top, commonDir } = findCheckout(env, path);
    if (commonDir) return TOOL_PATH.test(top) ? [] : top;
    return ENDS_IN_PROJECT_NOUN.test(text.slice(Math.max(0, index - 30), index)) ? path : [];
  });
}

/**
 * Whether the text names a folder. A name that may be an ordinary word, such as `shop`, counts only
 * where the text uses the word as a name: "in shop", "the shop repo", "shop:".
 */
function namesFolder(text: string, folder: string): boolean {
  const name = basename(folder);
  if (name.length < 2 || !text.toLowerCase().includes(name.toLowerCase())) return false;
  const word = `(?<![\\w./-])${escaped(name)}(?![\\w/-])`;
  const uses = /[^A-Za-z]|[a-z][A-Z]/.test(name) ? [word] : [
    `\`${word}\``,
    `\\b(?:in|for|on|${PROJECT_NOUN}) ["']?${word}`,
    `${word}["']? ${PROJECT_NOUN}`,
    `^\\W*${word}(?:['’]s\\b|:|$| uses\\b)`,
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
