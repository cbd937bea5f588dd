/**
 * Finds the folders and files that each turn touched, so that they can be checked against the
 * `ignore` setting.
 */
import { isAbsolute } from "pathe";
import type { ToolCall, Turn } from "../hosts/shared/transcripts/turns.ts";
import { absolutePath, type Environment } from "../system/environment.ts";
import { LIMITS } from "../system/limits.ts";
import { COMMAND_BYTES } from "./storable.ts";

/**
 * Matches one shell word with its quotes and escaped spaces, such as `src/"my dir"` or `my\ dir`.
 */
const WORD = /(?:"[^"]*"|'[^']*'|\\ |[^\s"';&|<>()=`])+/g;
/** Matches a word that is followed by a folder to change to, as in `cd DIR` or `git -C DIR`. */
const ENTERS = /^(?:cd|pushd|-C|Set-Location)$/i;

/** Returns the folder in which a tool call ran, and the files and folders that the call names. */
function placesOfCall(env: Environment, call: ToolCall, folder: string): string[] {
  let cwd = folder;
  const resolve = (path: string): string => absolutePath({ ...env, cwd }, path);
  if (call.cwd) cwd = resolve(call.cwd);
  const places = [cwd, ...(call.paths ?? []).slice(0, LIMITS.listItems).map(resolve)];
  let previous = "";
  for (const written of call.command?.slice(0, 2 * COMMAND_BYTES).match(WORD) ?? []) {
    const word = written.replace(/["']|\\(?= )/g, "").replace(/^\$(?:HOME\b|\{HOME\})/, "~");
    if (ENTERS.test(previous)) places.push(cwd = resolve(word));
    else if (/[\\/]/.test(word) && !word.includes("://")) places.push(resolve(word));
    previous = word;
  }
  return places;
}

/**
 * Returns the absolute paths of each turn. `startFolder` is the working directory after the
 * previous batch.
 *
 * A prompt can be written before the record that says where it was sent. That is always so for a
 * queued message, and in some hosts for any prompt. A prompt whose own record names no folder
 * therefore also gets the next folder that is named, unless another kind of turn comes first.
 */
export function placesOfTurns(
  env: Environment,
  turns: Turn[],
  start: string | undefined,
  top: string | undefined,
): string[][] {
  const named = (turn: Turn | undefined): string | undefined =>
    turn?.type === "about" ? turn.cwd : undefined;
  let folder = start ?? named(turns.find(named)) ?? top;
  let unplaced: string[][] = [];
  return turns.map((turn, index) => {
    folder = named(turn) ?? folder;
    const places = folder ? [folder] : [];
    if (turn.type === "user") {
      const before = turns[index - 1];
      if (!turn.id || before?.id !== turn.id || !named(before)) unplaced.push(places);
    } else if (turn.type !== "about" || turn.cwd) {
      if (named(turn)) { for (const waiting of unplaced) waiting.push(...places); }
      unplaced = [];
    }
    if (turn.type === "tool") places.push(...placesOfCall(env, turn, folder ?? "/"));
    return places;
  }).map((places) => places.filter((place) => isAbsolute(place)));
}
