/**
 * Releases up to 0.2.0 stored a subagent's session without the name of the session that started it.
 * For such a session, the parent is read from the subagent's transcript each time that it is
 * needed.
 */
import { readCursor } from "../capture/cursor.ts";
import { readFirstTurns } from "../capture/opening.ts";
import { sessionName } from "../home/layout.ts";
import type { SessionFacts } from "../hosts/shared/transcripts/turns.ts";
import { loadTranscripts } from "../hosts/transcripts.ts";
import { attempt } from "../system/errors.ts";

/**
 * Returns the parent's session name. `cursorFile` is the subagent's cursor, which has the
 * transcript's path.
 */
export async function parentFromTranscript(
  host: string,
  cursorFile: string | undefined,
): Promise<string | undefined> {
  const transcript = cursorFile && readCursor(cursorFile)?.path;
  if (!transcript) return undefined;
  const source = await loadTranscripts(host);
  // A transcript that is gone, or no longer readable, may still name the parent in its path.
  const turns = await readFirstTurns(host, transcript).catch(() => []);
  const facts: (SessionFacts | undefined)[] = [
    attempt(() => source?.factsFromPath?.(transcript)),
    ...turns.flatMap((turn) => turn.type === "about" ? turn : []),
  ];
  const parent = facts.find((fact) => fact?.parent)?.parent;
  return parent && sessionName(host, parent);
}
