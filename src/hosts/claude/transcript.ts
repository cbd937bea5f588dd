/** Reads Claude Code's transcripts, which hold one JSON record per line. */
import { userWrittenText } from "../../text/messages/user_text.ts";
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { withoutElements } from "../../text/sanitise.ts";
import { readBlockMessage, textOf } from "../shared/transcripts/blocks.ts";
import { readClaudeNotices, readClaudeResult, recordClaudeCall } from "./shell.ts";
import {
  filesIn,
  type Transcripts,
  type TurnsOrUnknown,
  withResumesTurn,
} from "../shared/transcripts/reader.ts";
import {
  type IdAndTime,
  promptTurns,
  type Turn,
  typedPromptTurns,
} from "../shared/transcripts/turns.ts";
import { basename } from "pathe";
import { claudeHome } from "./hooks.ts";

const IGNORED_RECORD_TYPES =
  /^(?:attachment|system|summary|progress|api-|call-started|queue-|last-prompt|tools-|cost-|file-history|session_)/;

const textInTag = (tag: string, text: string): string | undefined =>
  new RegExp(`<${tag}>([^]*)</${tag}>`).exec(text)?.[1]?.trim();

/**
 * Reads a slash command or a `!` shell command, which the host stores in tags. Returns undefined
 * for any other text.
 */
function readTaggedCommand(text: string, idAndTime: IdAndTime): Turn[] | undefined {
  const [, tag] = /^<(command-name|command-message|bash-input)>/.exec(text) ?? [];
  if (!tag) return undefined;
  if (tag === "bash-input") {
    return [{ ...idAndTime, type: "user", text: `!${textInTag(tag, text) ?? ""}`, via: "shell" }];
  }
  const name = `/${textInTag("command-name", text)?.replace(/^\//, "") ?? ""}`;
  const commandTurns = typedPromptTurns(
    `${name} ${textInTag("command-args", text) ?? ""}`,
    idAndTime,
  );
  // A skill's record starts with `<command-message>`, and a built-in command's with
  // `<command-name>`. A skill without arguments is no prompt, and is stored by its name alone.
  return commandTurns.length > 0 || tag === "command-name"
    ? commandTurns
    : [{ ...idAndTime, type: "skill", text: name }];
}

const hasResult = (content: unknown): boolean =>
  asList(content).some((block) => asFields(block).type === "tool_result");

/**
 * Returns the summary from a compaction message, without the host's boilerplate and the model's
 * preceding analysis.
 */
function summaryIn(text: string): string {
  return withoutElements(text, "system-reminder")
    .replace(/^This session is being continued[^\n]*\s*/, "")
    .replace(/^(?:Analysis:[^]*?\n)?Summary:\s*/, "")
    .replace(
      /\n(?:If you need specific details|(?:Please c|C)ontinue the conversation from)[^]*$/,
      "",
    );
}

/**
 * Reads the non-message records that matter: titles, and prompts that the user queued during a
 * turn.
 */
function readTitleOrQueuedPrompt(record: Fields, idAndTime: IdAndTime): Turn[] | undefined {
  const titles = { customTitle: "person", aiTitle: undefined, summary: "guess" } as const;
  for (const [key, by] of Object.entries(titles)) {
    const text = /^(?:\w+-title|summary)$/.test(asText(record.type)) && firstText(record[key]);
    if (text) return [{ type: "title", text, by }];
  }
  const { type, prompt, commandMode = "prompt", isMeta, origin } = asFields(record.attachment);
  const isTypedByUser = type === "queued_command" && commandMode === "prompt" && !isMeta &&
    (asFields(origin).kind ?? "human") === "human";
  const typedContent = record.operation === "enqueue"
    ? record.content
    : isTypedByUser
    ? prompt
    : undefined;
  return typedContent === undefined || record.isSidechain
    ? undefined
    : promptTurns(textOf(typedContent), idAndTime).map((turn) => ({ ...turn, via: "queued" }));
}

/**
 * `carryover resume --whole` writes a stored session out as a Claude Code transcript. This field
 * marks each copied record, and holds the stored session's name.
 */
export const COPY_FIELD = "carryoverCopyOf";

/**
 * Converts one record to turns. If the record reports that background commands ended, their results
 * come first.
 */
export function readClaudeRecord(record: Fields, state: Fields): TurnsOrUnknown {
  if (record[COPY_FIELD]) {
    state.copyOf = record[COPY_FIELD];
    return [];
  }
  const idAndTime = { id: firstText(record.uuid), at: parseTime(record.timestamp) };
  const turns = withResumesTurn(readOriginalRecord(record, state, idAndTime), state);
  const backgroundResults = readClaudeNotices(state, record)
    .map((result): Turn => ({ ...idAndTime, type: "result", ...result }));
  return backgroundResults.length > 0 ? [...backgroundResults, ...turns ?? []] : turns;
}

/**
 * Reads a message's content blocks, and saves its shell calls in `state` to match later results.
 */
function readBlocks(record: Fields, state: Fields, idAndTime: IdAndTime): TurnsOrUnknown {
  const { role = record.type, content } = asFields(record.message);
  const details = asFields(record.toolUseResult);
  const turns = readBlockMessage(
    role,
    content,
    idAndTime,
    "user-memory-input",
    (block) => readClaudeResult(state, block, details),
  );
  const shellCallIds = turns?.flatMap((turn) =>
    turn.type === "tool" && turn.command ? turn.call : []
  );
  for (const block of asList(content).map(asFields)) {
    if (block.type !== "tool_use") continue;
    recordClaudeCall(state, block, !!shellCallIds?.includes(asText(block.id)));
  }
  return turns;
}

/** Reads a record that belongs to this session, and was not copied by `resume --whole`. */
function readOriginalRecord(record: Fields, state: Fields, idAndTime: IdAndTime): TurnsOrUnknown {
  const { type } = record;
  if (type !== "user" && type !== "assistant") {
    const titleOrPrompt = readTitleOrQueuedPrompt(record, idAndTime);
    if (titleOrPrompt) return titleOrPrompt;
    // Each release adds new kinds of small metadata records. Recognise them by their shape: only
    // primitive values, and no message text.
    const isMetadata = "sessionId" in record &&
      Object.entries(record).every(([key, value]) =>
        typeof value !== "object" && !/^(?:text|content|message|body|role)$/.test(key)
      );
    return isMetadata || IGNORED_RECORD_TYPES.test(asText(type)) ? [] : undefined;
  }
  const { role = type, content, stop_reason } = asFields(record.message);
  const text = role === "user" ? textOf(content) : "";
  // A rate limit error is stored as a model message, and pressing Escape as a user message.
  if (
    record.isApiErrorMessage || /^\[Request interrupted[^\]]*\]$/.test(text) && !hasResult(content)
  ) {
    return record.isSidechain ? [] : [{ ...idAndTime, type: "turn-end", interrupted: true }];
  }
  if (record.isMeta) return [];
  if (asFields(record.message).model === "<synthetic>") return [];
  if (role === "user" && (asFields(record.origin).kind ?? "human") !== "human") return [];
  const background = record.isSidechain === true;
  // Older releases kept a subagent's turns in its parent's file.
  if (background && !record.agentId) return [];
  const isTagged = text.includes("</command-") || text.includes("</bash-input>");
  const turns = record.isCompactSummary
    ? [{ ...idAndTime, type: "summary" as const, text: summaryIn(text) }]
    : isTagged && readTaggedCommand(userWrittenText(text), idAndTime) ||
      readBlocks(record, state, idAndTime);
  // Save each prompt's parent, to detect `/rewind`, which writes no record of its own. A prompt
  // that has the same parent as an earlier prompt replaces that prompt and everything after it.
  for (const turn of turns ?? []) {
    if (turn.type === "user") {
      turn.after = firstText(record.parentUuid);
      turn.delegated = background && !record.origin;
    } else if (turn.type === "agent" && stop_reason === "tool_use") turn.interim = true;
  }
  const facts = {
    cwd: firstText(record.cwd),
    branch: record.gitBranch === "HEAD" ? undefined : firstText(record.gitBranch),
    background,
    parent: background ? firstText(record.sessionId) : undefined,
    scripted: record.entrypoint === undefined
      ? undefined
      : asText(record.entrypoint).startsWith("sdk"),
  };
  return turns?.length === 0 ? [] : turns && [{ ...idAndTime, type: "about", ...facts }, ...turns];
}

export const transcripts: Transcripts = {
  form: "lines",
  find: (env) => filesIn(`${claudeHome(env)}/projects`, /\.jsonl$/),
  factsFromPath: (path) => ({ session: basename(path, ".jsonl") }),
  read: readClaudeRecord,
  forksCopyTurns: true,
};
