/**
 * The hook after a tool call: sends an overdue brief, a command's traps, a repair hint and the
 * checkpoint for a commit, and captures the call.
 */
import { dirname } from "pathe";
import type { HookOutput } from "../../hosts/shared/hooks/dialect.ts";
import { repairCuesOf } from "../../lessons/cached_lessons.ts";
import { exists } from "../../system/files.ts";
import { randomId } from "../../system/hash.ts";
import { containsCue, mayContainErrorCue } from "../../text/commands/cue.ts";
import { capturePayload } from "../capture_session.ts";
import { enqueueSession, hasTranscript } from "../queued_session.ts";
import { claimNudge } from "../checkpoint.ts";
import { refreshEditedTraps } from "../edited_traps.ts";
import { deliverBrief } from "../deliver_brief.ts";
import { type HookRun, tryOrLog } from "../hook_run.ts";
import { noticeCommit } from "../notice_commits.ts";

/**
 * Captures a tool call from the payload, unless a transcript or a plugin will supply the call with
 * its result.
 */
async function captureCall(run: HookRun): Promise<void> {
  const queued = await enqueueSession(run);
  if (!queued || !run.input.tool || run.input.turns) return;
  const isTranscriptComing = run.dialect.createsTranscriptLate && queued.transcript &&
    exists(dirname(queued.transcript));
  if (isTranscriptComing) return;
  if (hasTranscript(queued) && !(run.dialect.toolResultsFromHooks && run.input.tool.command)) {
    return;
  }
  const { result, ...tool } = run.input.tool;
  const call = tool.call || randomId();
  await capturePayload(run, queued, [{ ...tool, type: "tool", call }, {
    ...result,
    type: "result",
    call,
  }]);
}

/**
 * A cheap check of whether the command and its output mention a program and an error of known
 * lessons.
 */
async function mayHaveRepair(
  { context, project, input }: HookRun,
  command: string,
): Promise<boolean> {
  const { programs, phrases } = await repairCuesOf(context, project.id);
  return programs.some((program) => containsCue(command, program)) &&
    phrases.some((cue) => mayContainErrorCue(input.tool?.result.output ?? "", cue));
}

/**
 * Returns a hint on fixing the command. Loads the shell parser only if a lesson may apply, or if
 * the lessons are on a server.
 */
async function repairHint(run: HookRun, command: string): Promise<string | undefined> {
  if (run.memory.hasLocalVault && !await mayHaveRepair(run, command)) return undefined;
  return (await import("../command_hint.ts")).commandHint(run);
}

export async function postTool(run: HookRun): Promise<HookOutput> {
  await refreshEditedTraps(run);
  const brief = await deliverBrief(run);
  const command = run.replyReachesModel && run.input.tool?.command;
  const traps = command
    ? await tryOrLog(
      run,
      async () => (await import("../command_traps.ts")).commandTraps(run, command),
    )
    : undefined;
  const { lessons, capture, captureErrors } = run.context.config;
  const hint = command && lessons && captureErrors && capture === "full" &&
    await tryOrLog(run, () => repairHint(run, command));
  await captureCall(run);
  const { tool } = run.input;
  if (tool) await noticeCommit(run, tool, tool.result, run.at);
  // A brief may fill the whole reply, so the checkpoint then waits for a later hook.
  const checkpoint = !brief && claimNudge(run);
  return { forModel: [brief, traps?.forModel, hint, checkpoint].filter(Boolean).join("\n") };
}
