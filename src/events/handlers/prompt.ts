/**
 * The hook for a user's prompt: captures the prompt, and replies with the brief if it is due, else
 * with the full handoff, or else with matching records and a checkpoint reminder.
 */
import { userWrittenText } from "../../text/messages/user_text.ts";
import type { HookOutput } from "../../hosts/shared/hooks/dialect.ts";
import { isRealPrompt, typedPromptTurns } from "../../hosts/shared/transcripts/turns.ts";
import { heldByHost } from "../../import/host_memory/overview.ts";
import { LIMITS } from "../../system/limits.ts";
import { byteLength, clip } from "../../system/text.ts";
import { stripInvisible } from "../../text/sanitise.ts";
import {
  captureFromTranscript,
  enqueueSession,
  hasTranscript,
  queuedSessionOf,
} from "../queued_session.ts";
import { claimNudge, countPrompts, MAX_CHECKPOINT_BYTES } from "../checkpoint.ts";
import { deliverBrief, deliverFullHandoff } from "../deliver_brief.ts";
import { advanceDelivery, type HookRun, markShownAndGetText, tryOrLog } from "../hook_run.ts";
import { promptRecallOperation } from "../../operations/hook_operations.ts";

/**
 * Reads the transcript if capture is behind or compactions must be detected. Stores the prompt from
 * the payload if it cannot wait for the transcript.
 */
async function captureSoFar(run: HookRun, userText: string): Promise<void> {
  const { dialect, event, input, at } = run;
  const queued = await enqueueSession(run);
  const watchedForCompaction = dialect.compactionSignal === "transcript"
    ? queued ?? queuedSessionOf(run)
    : undefined;
  const sessionToRead = watchedForCompaction ?? (queued?.waiting ? queued : undefined);
  const progress = sessionToRead && await captureFromTranscript(run, sessionToRead);
  run.warning ??= queued?.waiting;
  if (progress) {
    const count = progress.compactions;
    run.due = advanceDelivery(run, { type: "compactions", count, event, input, at }).due;
  }
  const promptTurns = typedPromptTurns(userText);
  // If hooks store this host's commands, the prompt must be stored now so that it precedes them.
  if (
    queued && promptTurns.length > 0 && (run.dialect.toolResultsFromHooks || !hasTranscript(queued))
  ) {
    const { capturePayload } = await import("../capture_session.ts");
    await capturePayload(run, queued, promptTurns);
  }
}

/** Matches a tag, which may hide private text, and a word that may be a key or a token. */
const TAG_OR_KEY = /<|\S{24}|(?=\S{0,23}\d)\S{8}/;

/**
 * Returns the prompt as a query. A query that may be sent to a server is redacted like stored text.
 * A local query is never stored or shown, so the rules for secrets are loaded only if the prompt may
 * have private text, or a key whose pieces would outweigh the prompt's words.
 */
async function queryOf({ memory }: HookRun, text: string): Promise<string> {
  const limit = LIMITS.queryCharacters;
  if (!memory.usesServer && !TAG_OR_KEY.test(text)) return clip(stripInvisible(text).trim(), limit);
  const { storableText } = await import("../../capture/storable.ts");
  return storableText(text, limit).slice(0, limit);
}

export async function prompt(run: HookRun): Promise<HookOutput> {
  const { context, project, input, state, dialect } = run;
  const userText = userWrittenText(input.prompt ?? "");
  const text = isRealPrompt(userText) ? userText : undefined;
  const query = text && await queryOf(run, text);
  // Build the brief before capturing this prompt, or the handoff would describe the prompt itself.
  // Capture may reveal a compaction, which makes a brief due, hence the second attempt.
  const briefBeforeCapture = await deliverBrief(run, query);
  await captureSoFar(run, userText);
  const brief = briefBeforeCapture ?? await deliverBrief(run, query);
  const opening = brief ||
    (query && run.replyReachesModel ? await deliverFullHandoff(run, query) : undefined);
  // A brief or a handoff may fill the whole reply, so the checkpoint then waits for the next prompt.
  // Where every prompt brings the brief, waiting would not help.
  const hasRoom = !opening || (dialect.contextLastsOneTurn &&
    byteLength(opening) + MAX_CHECKPOINT_BYTES <= dialect.maxContextBytes);
  // The model may never see a command that the host runs itself, such as `/help`.
  const isHostCommand = !!input.prompt && !query;
  const checkpoint = hasRoom && !isHostCommand && claimNudge(run, !!query);
  if (query) countPrompts(run, "hooked", 1);
  const records = query && !opening && run.replyReachesModel && context.config.recall
    ? await tryOrLog(
      run,
      () =>
        run.memory.run(promptRecallOperation, project, {
          prompt: query,
          had: state.shown,
          held: heldByHost(context.env, run.host.id, project),
        }),
    )
    : undefined;
  return {
    forModel: [opening, markShownAndGetText(run, records), checkpoint].filter(Boolean).join("\n"),
  };
}
