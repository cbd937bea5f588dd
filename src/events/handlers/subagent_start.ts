/** The hook at the start of a subagent: replies with a brief that has only the traps. */
import type { HookOutput } from "../../hosts/shared/hooks/dialect.ts";
import { deliverBrief } from "../deliver_brief.ts";
import type { HookRun } from "../hook_run.ts";

export async function subagentStart(run: HookRun): Promise<HookOutput> {
  return { forModel: await deliverBrief(run) };
}
