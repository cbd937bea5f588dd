/** Picks up a host's own memory when one of the host's sessions stops. */
import { isAbsolute } from "pathe";
import { pickUpSessionMemory } from "../import/host_memory/look.ts";
import type { MemorySession } from "../import/host_memory/memory_files.ts";
import { findCheckout } from "../projects/checkout.ts";
import { isInIgnoredFolder, transcriptPathOf } from "./queued_session.ts";
import { type HookRun, tryOrLog } from "./hook_run.ts";

/**
 * Without a `project`, the session is one that may not be captured. The facts that the session
 * wrote are then only noted, so that no later stop picks them up.
 */
export async function pickUpHostMemory(
  hook: Pick<HookRun, "context" | "host" | "input">,
  consent: Pick<MemorySession, "project" | "ignoredSince"> = {},
): Promise<void> {
  const { context, host, input } = hook;
  const folder = input.folders.find((folder) => folder && isAbsolute(folder));
  const checkout = consent.project?.checkout ?? (folder && findCheckout(context.env, folder));
  if (!checkout) return;
  const transcript = transcriptPathOf(hook, input.session ?? "");
  const location = { top: checkout.top, main: checkout.main, folder, transcript };
  await pickUpSessionMemory(context, { host: host.id, location, ...consent });
}

export async function pickUpAfterHook(run: HookRun): Promise<void> {
  const { context, project, dryRun } = run;
  if (dryRun) return;
  const consent = isInIgnoredFolder(run)
    ? { ignoredSince: context.config.history.periods.at(-1)?.from }
    : { project };
  await tryOrLog(run, () => pickUpHostMemory(run, consent));
}
