/**
 * Finds the folders and files that each turn touched, so that they can be checked against the
 * `ignore` setting.
 */
import { isAbsolute } from "pathe";
import type { ToolCall, Turn } from "../hosts/shared/transcripts/turns.ts";
import { absolutePath, type Environment, nativePath } from "../system/environment.ts";
import { LIMITS } from "../system/limits.ts";
import { MAX_COMMAND_BYTES } from "./storable.ts";

/**
 * Matches one shell word with its quotes and escaped spaces, such as `src/"my dir"` or `my\ dir`.
 */
const SHELL_WORD = /(?:"[^"]*"|'[^']*'|\\ |[^\s"';&|<>()=`])+/g;
/** Matches a word that is followed by a folder to change to, as in `cd DIR` or `git -C DIR`. */
const CHANGES_FOLDER = /^(?:cd|pushd|-C|(?:Set|Push)-Location|sl|chdir)$/i;

/** Returns the folder in which a tool call ran, and the files and folders that the call names. */
function pathsOfCall(env: Environment, call: ToolCall, folder: string): string[] {
  let cwd = folder;
  const resolve = (path: string): string => absolutePath({ ...env, cwd }, path);
  if (call.cwd) cwd = resolve(call.cwd);
  const paths = [cwd, ...(call.paths ?? []).slice(0, LIMITS.listItems).map(resolve)];
  let previous = "";
  for (const quotedWord of call.command?.slice(0, 2 * MAX_COMMAND_BYTES).match(SHELL_WORD) ?? []) {
    const word = quotedWord.replace(/["']|\\(?= )/g, "").replace(/^\$(?:HOME\b|\{HOME\})/, "~");
    if (CHANGES_FOLDER.test(previous) && /^-(?:Literal)?Path$/i.test(word)) continue;
    if (CHANGES_FOLDER.test(previous)) paths.push(cwd = resolve(word));
    else if (/[\\/]/.test(word) && !word.includes("://")) paths.push(resolve(word));
    previous = word;
  }
  return paths;
}

/**
 * Returns the absolute paths of each turn. `startFolder` is the working directory after the
 * previous batch.
 *
 * A prompt can be written before the record that says where it was sent. That is always so for a
 * queued message, and in some hosts for any prompt. A prompt whose own record names no folder
 * therefore also gets the next folder that is named, unless another kind of turn comes first.
 */
export function pathsOfTurns(
  env: Environment,
  turns: Turn[],
  startFolder: string | undefined,
  top: string | undefined,
): string[][] {
  const statedFolder = (turn: Turn | undefined): string | undefined =>
    turn?.type === "about" ? turn.cwd : undefined;
  let folder = startFolder ?? statedFolder(turns.find(statedFolder)) ?? top;
  let promptsAwaitingFolder: string[][] = [];
  return turns.map((turn, index) => {
    folder = statedFolder(turn) ?? folder;
    const paths = folder ? [folder] : [];
    if (turn.type === "user") {
      const before = turns[index - 1];
      if (!turn.id || before?.id !== turn.id || !statedFolder(before)) {
        promptsAwaitingFolder.push(paths);
      }
    } else if (turn.type !== "about" || turn.cwd) {
      if (statedFolder(turn)) {
        for (const promptPaths of promptsAwaitingFolder) promptPaths.push(...paths);
      }
      promptsAwaitingFolder = [];
    }
    if (turn.type === "tool") paths.push(...pathsOfCall(env, turn, folder ?? "/"));
    return paths;
  }).map((paths) =>
    paths.filter((path) => isAbsolute(path)).map((path) => nativePath(env.platform, path))
  );
}
