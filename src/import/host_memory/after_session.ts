/** Picks up a store that has changed during a session. */
import { basename, dirname } from "pathe";
import { fileTimeRange } from "../../capture/size_marks.ts";
import type { Context } from "../../home/context.ts";
import { cleanName } from "../../hosts/shared/memory/clean_text.ts";
import type { Project } from "../../projects/projects.ts";
import { codeOf } from "../../system/errors.ts";
import { CLOCK_TICK_MS } from "../../system/files.ts";
import { MINUTE } from "../../system/time.ts";
import type { Look, MemorySession } from "./memory_files.ts";
import { pickUpStore } from "./pick_up.ts";
import type { Problem } from "./plan.ts";

/** Used when the transcript does not show when a session began. */
const ASSUMED_SESSION_MS = 60 * MINUTE;

export async function pickUpAfterSession(
  context: Context,
  look: Look,
  { location, project, ignoredSince = 0 }: MemorySession,
): Promise<Problem[]> {
  const { top, main, folder = top, transcript } = location;
  const began = (transcript && fileTimeRange(transcript).from) ||
    context.env.now() - ASSUMED_SESSION_MS;
  let finder: Promise<(folder: string) => Promise<Project | undefined>> | undefined;
  const owner = {
    folders: [folder, top],
    main,
    project,
    uncapturedSince: project ? undefined : Math.max(began - CLOCK_TICK_MS, ignoredSince),
    async projectOfFolder(named: string): Promise<Project | undefined> {
      if (named === top || named === main) return project;
      finder ??= import("./folder_projects.ts").then(({ projectFinder }) => projectFinder(context));
      return await (await finder)(named);
    },
  };
  try {
    const { problems } = await pickUpStore(context, look, owner);
    // The problems go to the journal, and a file's name may hold a secret.
    return problems.map(({ path, message }) => {
      const name = cleanName(basename(path));
      return {
        path: `${dirname(path)}/${name}`,
        message: message.replaceAll(basename(path), name),
      };
    });
  } catch (error) {
    // Another process is picking up the same memory.
    if (codeOf(error) === "BUSY") return [];
    throw error;
  }
}
