/** Notices the agent's commits, in a hook's payload or in a transcript, for the checkpoint. */
import type { ToolCall, ToolResult, Turn } from "../hosts/shared/transcripts/turns.ts";
import { MINUTE } from "../system/time.ts";
import { shellHintOf } from "../text/commands/shell_hint.ts";
import { isCommitWorthCheckpoint } from "./checkpoint.ts";
import { type HookRun, tryOrLog } from "./hook_run.ts";

/** A quick test that spares most commands the shell parser. */
const MAY_COMMIT = /\s["']?(?:commit\b|ci\s+-)/;
/** How long a command is assumed to have run, if no hook saw the start of the turn. */
const ASSUMED_COMMAND_MS = 10 * MINUTE;
/** The most calls of one turn that are examined, newest first. Each may start git. */
const MAX_EXAMINED_CALLS = 4;

/** Makes a checkpoint due if this call, which ran at the time `at`, made a commit. */
export async function noticeCommit(
  run: HookRun,
  tool: ToolCall,
  result: ToolResult | undefined,
  at: number,
): Promise<void> {
  const { context, project: { checkout }, input, state } = run;
  const { command = "", cwd } = tool;
  if (!checkout || !MAY_COMMIT.test(command) || !isCommitWorthCheckpoint(run, at)) return;
  await tryOrLog(run, async () => {
    const { madeCommit } = await import("./made_commit.ts");
    const since = state.turnBegan ?? at - ASSUMED_COMMAND_MS;
    const call = {
      command,
      shell: shellHintOf(tool, checkout.top),
      folders: [input.cwd, cwd],
      result,
      since,
    };
    if (await madeCommit(context, checkout, call)) state.committed = at;
  });
}

/**
 * Makes a checkpoint due if the agent has committed since the last prompt in `turns`. Earlier turns
 * are left out, because plugins and some transcripts repeat the whole conversation.
 */
export async function noticeCommitsInTurns(run: HookRun, turns: Turn[]): Promise<void> {
  const latest = turns.slice(
    1 + turns.findLastIndex((turn) => turn.type === "user" && turn.via !== "queued"),
  );
  const calls = latest.flatMap((turn) =>
    turn.type === "tool" && MAY_COMMIT.test(turn.command ?? "") ? [turn] : []
  );
  const results = latest.flatMap((turn) => turn.type === "result" ? [turn] : []);
  const before = run.state.committed;
  for (const call of calls.slice(-MAX_EXAMINED_CALLS).reverse()) {
    const result = results.findLast((turn) => turn.call === call.call);
    await noticeCommit(
      run,
      call,
      result,
      Math.min(call.at ?? run.state.turnBegan ?? run.at, run.at),
    );
    if (run.state.committed !== before) return;
  }
}
