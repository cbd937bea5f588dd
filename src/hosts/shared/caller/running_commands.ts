/**
 * Finds the shell commands that a host's agent is currently waiting for, from the host's
 * transcripts.
 */
import type { Environment } from "../../../system/environment.ts";
import { attempt } from "../../../system/errors.ts";
import { modifiedAt, readSlice, statOf } from "../../../system/files.ts";
import { asFields, type Fields, parseJson } from "../../../system/json.ts";
import { LIMITS } from "../../../system/limits.ts";
import { MINUTE } from "../../../system/time.ts";
import type { Host } from "../../host.ts";
import { loadTranscripts } from "../../transcripts.ts";
import type { Transcripts } from "../transcripts/reader.ts";
import type { Turn } from "../transcripts/turns.ts";

/**
 * Older transcripts are ignored, because a host that was killed leaves a command without a result
 * forever.
 */
const MAX_TRANSCRIPT_AGE_MS = 10 * MINUTE;
const TAIL_BYTES = 1024 * 1024;

/** Returns a transcript's recent turns: the tail of a JSON Lines file, or a whole JSON document. */
function latestTurns(transcripts: Transcripts, path: string, size: number): Turn[] {
  if (transcripts.form === "lines") {
    const state: Fields = {};
    return readSlice(path, Math.max(0, size - TAIL_BYTES), TAIL_BYTES).split("\n")
      .flatMap((line) => transcripts.read(asFields(parseJson(line)), state) ?? []);
  }
  if (transcripts.form !== "document" || size > LIMITS.transcriptDocument) return [];
  return transcripts.read(asFields(parseJson(readSlice(path, 0, size)))) ?? [];
}

/** Returns the commands since the last prompt that have no result yet. */
function commandsWithoutResult(turns: Turn[]): string[] {
  const commands = new Map<string, string>();
  for (const turn of turns) {
    if (turn.type === "user") commands.clear();
    else if (turn.type === "result") commands.delete(turn.call);
    else if (turn.type === "tool" && turn.command) commands.set(turn.call, turn.command);
  }
  return [...commands.values()];
}

/** Returns the commands that have no result yet in the host's recently modified transcripts. */
export async function runningCommands(env: Environment, host: Host): Promise<string[]> {
  const transcripts = await loadTranscripts(host.id);
  if (!transcripts) return [];
  return transcripts.find(env).flatMap((path) => {
    const info = statOf(path);
    if (!info || env.now() - modifiedAt(info) > MAX_TRANSCRIPT_AGE_MS) return [];
    // Another session's file may be unreadable, or gone by now.
    return commandsWithoutResult(attempt(() => latestTurns(transcripts, path, info.size)) ?? []);
  });
}
