/**
 * Captures new sessions of hosts that have no hooks, by checking their history files for changes.
 * It runs for every command, tool call and brief.
 */
import { isCaptureAllowedIn } from "../capture/consent.ts";
import type { Context } from "../home/context.ts";
import { stateFolder, statePath } from "../home/state.ts";
import { unhookedHistoryFiles } from "../hosts/unhooked_history.ts";
import { historyStamp } from "../hosts/history_stamp.ts";
import { birthTimeOf } from "../projects/checkout_note.ts";
import type { Project } from "../projects/projects.ts";
import { attempt } from "../system/errors.ts";
import { CLOCK_TICK_MS, overwriteState, readState, UNSETTLED } from "../system/files.ts";
import { checksum } from "../system/hash.ts";
import type { CatchUpLimits, CatchUpState } from "./import_changed.ts";

/** Stores the project's new sessions and turns, newest first, until the deadline. */
export async function catchUpHooklessHosts(
  context: Context,
  project: Project,
  limits: CatchUpLimits = {},
): Promise<void> {
  const { env, config } = context;
  const { checkout } = project;
  if (!checkout || config.writesBlocked || !isCaptureAllowedIn(context, checkout.top)) return;
  const stateFile = statePath(env, "pickedUp", project.id);
  const storedState = readState<CatchUpState>(stateFile);
  const stateCreatedAt = birthTimeOf(stateFolder(env));
  const seen = storedState?.stamps
    ? storedState
    : { since: (stateCreatedAt ?? Date.now()) - CLOCK_TICK_MS, stamps: {} };
  const folders = [...new Set([checkout.top, checkout.main, env.cwd])];
  const changed = Object.entries(unhookedHistoryFiles(env, folders))
    .flatMap(([host, paths]) => paths.map((path) => ({ host, path, ...historyStamp(path) })))
    .filter(({ path, stamp, modified }) =>
      modified >= seen.since && (stamp.includes(UNSETTLED) || stamp !== seen.stamps[checksum(path)])
    ).sort((a, b) => b.modified - a.modified);
  if (changed.length > 0) {
    const { importChangedFiles } = await import("./import_changed.ts");
    await importChangedFiles(context, { ...project, checkout }, changed, seen, limits);
  }
  if (changed.length > 0 || (!storedState && !stateCreatedAt)) {
    attempt(() => overwriteState(stateFile, seen));
  }
}
