/**
 * The hook for a user's prompt: captures the prompt, and replies with the brief if it is due, else
 * with the full handoff, or else with matching records and a checkpoint reminder.
 */
import { storable } from "../../capture/storable.ts";
import { ownWords } from "../../text/messages/own_words.ts";
import type { HookOutput } from "../../hosts/shared/hooks/dialect.ts";
import { isRealPrompt, typedTurns } from "../../hosts/shared/transcripts/turns.ts";
import { LIMITS } from "../../system/limits.ts";
import {
  capturePayload,
  enqueue,
  hasTranscript,
  queuedSessionOf,
  readTranscript,
} from "../capture_session.ts";
import { CHECKPOINT_LINE, countPrompts, takeCheckpoint } from "../checkpoint.ts";
import { giveBrief, giveFullHandoff } from "../give_brief.ts";
import { advanceDelivery, type HookRun, orJournal, tell } from "../hook_run.ts";
import { promptRecall } from "../../operations/hook_operations.ts";

/**
 * Reads the transcript if capture is behind or compactions must be detected. Stores the prompt from
 * the payload if it cannot wait for the transcript.
 */
async function captureSoFar(run: HookRun, words: string): Promise<void> {
  const { dialect, event, input, at } = run;
  const queued = await enqueue(run);
  const watched = dialect.compaction === "transcript" ? queued ?? queuedSessionOf(run) : undefined;
  const behind = watched ?? (queued?.waiting ? queued : undefined);
  const progress = behind && await readTranscript(run, behind);
  run.warning ??= queued?.waiting;
  if (progress) {
    const count = progress.compactions;
    run.due = advanceDelivery(run, { type: "compactions", count, event, input, at }).due;
  }
  const typed = typedTurns(words);
  // If hooks store this host's commands, the prompt must be stored now so that it precedes them.
  if (queued && typed.length > 0 && (run.dialect.resultsByHook || !hasTranscript(queued))) {
    await capturePayload(run, queued, typed);
  }
}

export async function prompt(run: HookRun): Promise<HookOutput> {
  const { context, project, input, state, dialect } = run;
  const words = ownWords(input.prompt ?? "");
  const text = isRealPrompt(words) ? words : undefined;
  // The query may be sent to a server, so it is redacted like stored text.
  const query = text && storable(text, LIMITS.queryCharacters).slice(0, LIMITS.queryCharacters);
  // Build the brief before capturing this prompt, or the handoff would describe the prompt itself.
  // Capture may reveal a compaction, which makes a brief due, hence the second attempt.
  const first = await giveBrief(run, query);
  await captureSoFar(run, words);
  const briefed = first ?? await giveBrief(run, query);
  if (!query) return { forModel: briefed };
  const { checkpoint, recall } = context.config;
  const nudges = checkpoint === "nudge" || (checkpoint === "block" && !dialect.blocks);
  const nudge = nudges && run.replyReachesModel && !briefed && takeCheckpoint(run);
  countPrompts(run, "hooked", 1);
  if (briefed || !run.replyReachesModel) return { forModel: briefed };
  const handoff = await giveFullHandoff(run, query);
  if (handoff) return { forModel: handoff };
  const modelText = recall
    ? await orJournal(
      run,
      () => run.memory.run(promptRecall, project, { prompt: query, had: state.shown }),
    )
    : undefined;
  return { forModel: [tell(run, modelText), nudge && CHECKPOINT_LINE].filter(Boolean).join("\n") };
}
