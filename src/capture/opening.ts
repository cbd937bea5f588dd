/** Reads the first turns of a session's transcript, to find out where and how the session began. */
import type { Context } from "../home/context.ts";
import type { HookHost } from "../hosts/host.ts";
import { loadTranscripts } from "../hosts/transcripts.ts";
import type { Turn } from "../hosts/shared/transcripts/turns.ts";
import { projectAt } from "../projects/identify.ts";
import type { Project } from "../projects/projects.ts";
import { statOf } from "../system/files.ts";
import { openingTurns } from "./compressed.ts";
import { isIgnored } from "./consent.ts";
import type { QueuedSession } from "./queue.ts";

export async function readFirstTurns(hostId: string, path: string | undefined): Promise<Turn[]> {
  const source = await loadTranscripts(hostId);
  // Reading a pipe or a device could hang.
  return source && path && statOf(path)?.isFile ? openingTurns(source, path) : [];
}

/** Returns the project of the folder in which a session began, unless that folder is ignored. */
export async function projectAtSessionStart(
  context: Context,
  host: HookHost,
  { transcript }: QueuedSession,
): Promise<Project | undefined> {
  const turns = await readFirstTurns(host.id, transcript);
  const [folder] = turns.flatMap((turn) => turn.type === "about" ? turn.cwd ?? [] : []);
  return folder && !isIgnored(context, folder) ? await projectAt(context, folder) : undefined;
}
