/**
 * The hook at the start of a session: queues the session for capture and replies with the brief.
 */
import type { HookOutput } from "../../hosts/shared/hooks/dialect.ts";
import { enqueueSession } from "../queued_session.ts";
import { deliverBrief } from "../deliver_brief.ts";
import type { HookRun } from "../hook_run.ts";

export async function sessionStart(run: HookRun): Promise<HookOutput> {
  // The transcript does not exist yet. Queueing lets the next session capture it if this agent
  // crashes.
  await enqueueSession(run);
  return { forModel: await deliverBrief(run) };
}
