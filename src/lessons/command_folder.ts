/** Writes and rewrites the `cd` with which a lesson's command begins. */
import { relative } from "pathe";
import { resolvePath } from "../system/paths.ts";
import { asArgument, shellWord } from "../system/quoting.ts";

/** Matches a leading `cd api && ` or `cd 'my app' && `. */
const LEADING_CD = /^cd (?:'([^']+)'|(\S+)) && /;

/** Returns the words that change to a folder, or none for the current folder. */
export const cdWords = (folder: string): string[] =>
  folder === "." ? [] : ["cd", shellWord(asArgument(folder)), "&&"];

/** Returns the folder in which a lesson's command runs, relative to the top of the work tree. */
export const folderOf = (command: string): string =>
  LEADING_CD.exec(command)?.slice(1).join("") ?? ".";

/**
 * Rewrites a lesson's command, which runs from the top of the work tree, to run from
 * `readerFolder`.
 */
export function commandFromFolder(command: string, readerFolder: string | undefined): string {
  if (!readerFolder) return command;
  const path = relative(`/${readerFolder}`, resolvePath("/", folderOf(command)));
  return [...cdWords(path || "."), command.replace(LEADING_CD, "")].join(" ");
}
