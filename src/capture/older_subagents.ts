/** Subagents that an earlier release stored without naming the session that started them. */
import type { Context } from "../home/context.ts";
import { sessionName } from "../home/layout.ts";
import { listState } from "../home/state.ts";
import { findHost } from "../hosts/catalog.ts";
import { transcriptsOf } from "../hosts/host.ts";
import type { SessionFacts } from "../hosts/transcripts/turns.ts";
import { attempt } from "../system/errors.ts";
import { readStart, sessionPath } from "../vault/sessions/session.ts";
import { readCursor } from "./cursor.ts";
import { readOpening } from "./opening.ts";

/** For each such subagent whose transcript is known, the name of its parent session. */
export async function olderParents(
  { env }: Context,
  project: string,
): Promise<Map<string, string>> {
  const parents = new Map<string, string>();
  for (const { path, parts: [name = ""] } of listState(env, "transcriptCursor")) {
    const start = readStart(sessionPath(env, project, name));
    if (!start?.background || start.parent) continue;
    const [host, transcript] = [findHost(start.host), readCursor(path)?.path];
    if (!host || !transcript) continue;
    const source = await transcriptsOf(host);
    // A transcript that is gone, or no longer readable, may still name the parent in its path.
    const turns = await readOpening(host, transcript).catch(() => []);
    const facts: (SessionFacts | undefined)[] = [
      attempt(() => source?.describe?.(transcript)),
      ...turns.flatMap((turn) => turn.type === "about" ? turn : []),
    ];
    const parent = facts.find((fact) => fact?.parent)?.parent;
    if (parent) parents.set(name, sessionName(host.id, parent));
  }
  return parents;
}
