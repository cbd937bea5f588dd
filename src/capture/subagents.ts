/** Lists the stored subagent sessions, each with the session that started it. */
import type { Context } from "../home/context.ts";
import { listState } from "../home/state.ts";
import { parentFromTranscript } from "../migrations/subagent_parents.ts";
import { allOwners } from "../projects/projects.ts";
import type { Subagent } from "../vault/purge.ts";
import { readStart, sessionNames, sessionPath } from "../vault/sessions/session.ts";

/**
 * Searches every project, because a subagent is assigned to the project of the folder in which it
 * worked.
 */
export async function listSubagents(context: Context): Promise<Subagent[]> {
  const { env } = context;
  const cursors = new Map(
    listState(env, "transcriptCursor").map(({ path, parts: [name] }) => [name, path]),
  );
  const subagents: Subagent[] = [];
  for (const project of allOwners(context)) {
    for (const name of sessionNames(env, project)) {
      const start = readStart(sessionPath(env, project, name));
      if (!start?.background) continue;
      const parent = start.parent ?? await parentFromTranscript(start.host, cursors.get(name));
      if (parent) subagents.push({ project, name, parent });
    }
  }
  return subagents;
}
