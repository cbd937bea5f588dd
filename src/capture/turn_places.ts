/** The folders in which each turn happened. */
import { isAbsolute } from "pathe";
import type { ToolCall, Turn } from "../hosts/shared/transcripts/turns.ts";
import { absolutePath, type Environment } from "../system/environment.ts";
import { LIMITS } from "../system/limits.ts";
import { COMMAND_BYTES } from "./storable.ts";

const WORD = /(?:"[^"]*"|'[^']*'|\\ |[^\s"';&|<>()=`])+/g;
const ENTERS = /^(?:cd|pushd|-C|Set-Location)$/i;

/** The folder that a call ran in, and the files and folders that it names. */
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
 * The places of each turn. `start` is the folder that the turns before these ended in.
 *
 * A prompt can be written before the record that says where it was sent: a queued message always is,
 * and so is any prompt in some hosts. A prompt whose own record names no folder therefore also has
 * the next folder that is named, if no other turn comes first.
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
