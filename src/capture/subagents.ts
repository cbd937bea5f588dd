/** The stored sessions of subagents, each with the session that started it. */
import type { Context } from "../home/context.ts";
import { sessionName } from "../home/layout.ts";
import { listState } from "../home/state.ts";
import { loadTranscripts } from "../hosts/transcripts.ts";
import type { SessionFacts } from "../hosts/shared/transcripts/turns.ts";
import { allOwners } from "../projects/projects.ts";
import { attempt } from "../system/errors.ts";
import type { Subagent } from "../vault/purge.ts";
import { readStart, sessionNames, sessionPath } from "../vault/sessions/session.ts";
import { readCursor } from "./cursor.ts";
import { readOpening } from "./opening.ts";

/** Releases up to 0.2.0 stored no parent, so the subagent's transcript has to name it. */
async function parentIn(host: string, transcript?: string): Promise<string | undefined> {
  if (!transcript) return undefined;
  const source = await loadTranscripts(host);
  // A transcript that is gone, or no longer readable, may still name the parent in its path.
  const turns = await readOpening(host, transcript).catch(() => []);
  const facts: (SessionFacts | undefined)[] = [
    attempt(() => source?.describe?.(transcript)),
    ...turns.flatMap((turn) => turn.type === "about" ? turn : []),
  ];
  const parent = facts.find((fact) => fact?.parent)?.parent;
  return parent && sessionName(host, parent);
}

/** Looks in every project, because a subagent is filed by the folder in which it worked. */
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
      const cursor = cursors.get(name);
      const parent = start.parent ??
        await parentIn(start.host, cursor && readCursor(cursor)?.path);
      if (parent) subagents.push({ project, name, parent });
    }
  }
  return subagents;
}
