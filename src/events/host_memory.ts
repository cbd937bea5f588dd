/** Picks up a host's own memory when one of the host's sessions stops. */
import { isAbsolute } from "pathe";
import { pickUpSessionMemory } from "../import/host_memory/look.ts";
import { findCheckout } from "../projects/checkout.ts";
import type { Project } from "../projects/projects.ts";
import { isInIgnoredFolder, transcriptPathOf } from "./capture_session.ts";
import { type HookRun, tryOrLog } from "./hook_run.ts";

type Hook = Pick<HookRun, "context" | "host" | "input">;

/**
 * Without `project`, the session is one that may not be captured. What it wrote is then only noted,
 * so that no later stop picks that up.
 */
export async function pickUpHostMemory(hook: Hook, project?: Project): Promise<void> {
  const { context, host, input } = hook;
  const folder = input.folders.find((folder) => folder && isAbsolute(folder));
  const checkout = project?.checkout ?? (folder && findCheckout(context.env, folder));
  if (!checkout) return;
  const transcript = transcriptPathOf(hook, input.session ?? "");
  const location = { top: checkout.top, main: checkout.main, folder, transcript };
  await pickUpSessionMemory(context, { host: host.id, location, project });
}

export async function pickUpAfterHook(run: HookRun): Promise<void> {
  if (run.dryRun) return;
  await tryOrLog(
    run,
    () => pickUpHostMemory(run, isInIgnoredFolder(run) ? undefined : run.project),
  );
}
