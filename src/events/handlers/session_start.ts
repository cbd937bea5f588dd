import type { HookOutput } from "../../hosts/shared/hooks/dialect.ts";
import { enqueue } from "../capture_session.ts";
import { giveBrief } from "../give_brief.ts";
import type { HookRun } from "../hook_run.ts";

export async function sessionStart(run: HookRun): Promise<HookOutput> {
  // The transcript does not exist yet. If the agent crashes, this is how the next one finds it.
  await enqueue(run);
  return { forModel: await giveBrief(run) };
}
