/**
 * Reads Codex's transcripts, which Codex calls rollouts. Depending on the release, one message may
 * be recorded in up to three forms: a raw model item, a message event, and an `item_completed`
 * event.
 *
 * The reader's `state` is stored with the cursor, and has these fields:
 * - `session`, `isInternal`, `isSubagent`: from the thread's header.
 * - `era`: whether the file currently uses message events ("messages") or completed items
 * ("items").
 * - `said`, `form`: the previous message's checksum and form, to detect a duplicate.
 * - `user`, `agent`: whether this speaker has had a message in a form other than raw.
 * - `raw`: the id of a call that is recorded only as a raw item.
 * - `copying`, `copiedTurn`: while a fork's copied records are being skipped, the time of the last
 * one, and whether its turn is older than the fork.
 * - `inCopy`, `copyOf`: whether the current turn was copied from another session, and from which.
 * - `open`: the unfinished tool calls (see `calls.ts`).
 */
import { userWrittenText } from "../../text/messages/user_text.ts";
import { checksum } from "../../system/hash.ts";
import { asFields, asText, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import { readCallItem } from "./calls.ts";
import { interimFlagOf, readCompletedItem, readRawMessage } from "./items.ts";
import { readDelegatedPrompt, threadKind } from "./threads.ts";
import {
  filesIn,
  type Transcripts,
  type TurnsOrUnknown,
  withResumesTurn,
} from "../shared/transcripts/reader.ts";
import { type IdAndTime, titleTurns, type Turn } from "../shared/transcripts/turns.ts";
import { readCodexSideFiles } from "./side_files.ts";
import { codexHome } from "./hooks.ts";

const IGNORED_RECORD_TYPES = /^(?:world_state|token_|inter_agent|retained_)/;
const RAW_ITEMS = /^(?:message|reasoning)$|_call(?:_output)?$/;
const IGNORED_RAW_ITEMS =
  /^(?:reasoning|agent_message|(?:web|tool)_search_\w+|image_generation_call|ghost_snapshot|additional_tools|\w*compaction\w*)$/;
const IGNORED_EVENTS = new RegExp(
  "^(?:token_count|(?:task|turn)_(?:started|complete)|agent_reasoning|thread_|context_compacted|" +
    "\\w+_review_mode|undo_|item_started|(?:mcp|view_image|dynamic)_tool_call|web_search|" +
    "image_generation|sub_agent|collab_|guardian_|exec_command_|patch_apply_|hook_|warning$|stream_error)",
);
const SPEAKERS: Record<string, "user" | "agent" | undefined> = {
  user_message: "user",
  UserMessage: "user",
  agent_message: "agent",
  AgentMessage: "agent",
};
/** A fork writes all its copied records at once, so a gap this long means that they have ended. */
const FORK_COPY_GAP_MS = 500;

/** Returns the timestamp in a version 7 UUID, in epoch milliseconds. */
function uuidTimestamp(id: unknown): number | undefined {
  const [, high, low] = /^([0-9a-f]{8})-([0-9a-f]{4})-7/.exec(asText(id)) ?? [];
  return high ? parseInt(high + low, 16) : undefined;
}

/** Reads the thread's header, and saves in `state` what later records depend on. */
function readHeader(header: Fields, at: number | undefined, state: Fields): Turn[] {
  const { branch, repository_url, commit_hash } = asFields(header.git);
  const forkOf = firstText(header.forked_from_id);
  // A second header with another id is the parent's header, which a fork copies too.
  if ((state.session ??= header.id) !== header.id) {
    state.copying = at;
    return [];
  }
  if (forkOf && !header.history_base) state.copying = at;
  const kind = threadKind(header);
  Object.assign(state, {
    isInternal: kind.internal,
    isSubagent: "subagent" in asFields(header.source),
  });
  return [{
    type: "about",
    at,
    session: firstText(header.id),
    cwd: firstText(header.cwd),
    branch: firstText(branch),
    remote: firstText(repository_url),
    commit: firstText(commit_hash),
    forkOf,
    ...kind,
  }];
}

/**
 * Whether a fork copied this record from its parent. Copies get new timestamps, but keep their turn
 * ids, and the time inside a turn id shows whether the turn is older than the fork.
 */
function isCopiedByFork(payload: Fields, at: number | undefined, state: Fields): boolean {
  if (!state.copying) return false;
  const [turnTime, forkTime] = [uuidTimestamp(payload.turn_id), uuidTimestamp(state.session)];
  if (turnTime && forkTime) state.copiedTurn = turnTime < forkTime;
  const isCopied = state.copiedTurn ?? (at ?? Infinity) - Number(state.copying) < FORK_COPY_GAP_MS;
  state.copying = isCopied ? at : undefined;
  return !!isCopied;
}

/**
 * Reads a user or agent message, and drops it if it duplicates the previous message in the other
 * form. A release may write both an event and an item, and an upgrade may change the form in the
 * middle of a file.
 */
function readMessageOnce(
  type: "user" | "agent",
  form: "messages" | "items",
  rawText: string,
  idAndTime: IdAndTime,
  state: Fields,
): Turn[] {
  const delegatedPrompt = type === "user" ? readDelegatedPrompt(rawText) : undefined;
  const text = delegatedPrompt?.text ?? (type === "user" ? userWrittenText(rawText) : rawText);
  const messageChecksum = checksum(type + text.trim());
  const isDuplicate = state.said === messageChecksum && state.form !== form;
  Object.assign(state, { said: isDuplicate ? undefined : messageChecksum, form, [type]: true });
  if (isDuplicate) return [];
  if (type === "user" || !state.era) state.era = form;
  return [{ ...idAndTime, type, text, ...delegatedPrompt }];
}

function readRawItem(item: Fields, at: number | undefined, state: Fields): TurnsOrUnknown {
  if (item.type === "message") {
    // Raw messages include text that the host added, so use them only if there is no other form.
    const hasOtherForm = state[item.role === "user" ? "user" : "agent"];
    return readRawMessage(item, at).filter(({ type }) => !hasOtherForm || type === "about");
  }
  if (IGNORED_RAW_ITEMS.test(asText(item.type))) return [];
  // Newer releases pass another thread's request as the output of a tool that was never called.
  const delegatedPrompt = item.name ? readDelegatedPrompt(asText(item.output)) : undefined;
  if (delegatedPrompt) return [{ at, type: "user", ...delegatedPrompt }];
  // Todo updates and questions to the user have no completed item, so read their raw items.
  if (/^(?:update_plan|request_user_input)$/.test(asText(item.name))) state.raw = item.call_id;
  const isOnlyRaw = state.era !== "items" || (state.raw && state.raw === item.call_id);
  if (isOnlyRaw) return readCallItem(item, at, state);
  return RAW_ITEMS.test(asText(item.type)) ? [] : undefined;
}

function readEvent(event: Fields, at: number | undefined, state: Fields): TurnsOrUnknown {
  const isItem = event.type === "item_completed";
  const item = isItem ? asFields(event.item) : event;
  const speaker = Object.hasOwn(SPEAKERS, asText(item.type)) && SPEAKERS[asText(item.type)];
  if (speaker) {
    const [text, id] = isItem ? [item.content, firstText(item.id)] : [item.message];
    return readMessageOnce(speaker, isItem ? "items" : "messages", textOf(text), { id, at }, state)
      .map((turn) => ({ ...turn, ...interimFlagOf(item) }));
  }
  if (isItem) {
    return item.type === "Plan" || (state.era ??= "items") === "items"
      ? readCompletedItem(item, at)
      : [];
  }
  if (event.type === "turn_aborted" || event.type === "error") {
    return [{ at, type: "turn-end", interrupted: true }];
  }
  if (event.type === "thread_rolled_back") {
    return [{ at, type: "undo", prompts: Number(asText(event.num_turns)) }];
  }
  if (event.type === "thread_name_updated") return titleTurns(event.thread_name);
  return readCallItem(event, at, state) ??
    (IGNORED_EVENTS.test(asText(event.type)) ? [] : undefined);
}

/**
 * Reads the format from before September 2025, which has no `{type, payload}` wrapper: a header,
 * followed by raw items.
 */
function readLegacyRecord(record: Fields, state: Fields): TurnsOrUnknown {
  if (record.record_type) return [];
  if (!record.type && record.id && record.timestamp && !record.message) {
    return readHeader(record, parseTime(record.timestamp), state);
  }
  const isRaw = state.session && RAW_ITEMS.test(asText(record.type));
  return isRaw ? readRawItem(record, undefined, state) : undefined;
}

/**
 * The prefix of the ids of turns that `resume --whole` wrote. The stored session's name follows it.
 */
export const COPIED_TURN_PREFIX = "carryover-copy-of-";

/**
 * Whether a record is in a turn that Codex's importer or `resume --whole` copied from another
 * session.
 */
function isInCopiedTurn({ type, turn_id, message }: Fields, state: Fields): boolean {
  const turn = asText(turn_id);
  if (turn) {
    state.inCopy = turn.startsWith("external-import-turn-") || turn.startsWith(COPIED_TURN_PREFIX);
  }
  if (turn.startsWith(COPIED_TURN_PREFIX)) {
    state.copyOf = turn.slice(COPIED_TURN_PREFIX.length).split(":")[0];
  }
  const isCopied = !!state.inCopy || message === "<EXTERNAL SESSION IMPORTED>";
  if (type === "task_complete") state.inCopy = undefined;
  return isCopied;
}

export function readCodexRecord(record: Fields, state: Fields): TurnsOrUnknown {
  const payload = asFields(record.payload);
  const at = parseTime(record.timestamp);
  if ("ordinal" in record) state.era ??= "items";
  if (record.type === "session_meta") return readHeader(payload, at, state);
  if (state.isInternal || isCopiedByFork(payload, at, state) || isInCopiedTurn(payload, state)) {
    return [];
  }
  const turns = readOriginalRecord(record, payload, at, state)
    ?.map((turn) => turn.type === "user" && state.isSubagent ? { ...turn, delegated: true } : turn);
  return withResumesTurn(turns, state);
}

/** Reads a record that belongs to this thread, and was not copied from another session. */
function readOriginalRecord(
  record: Fields,
  payload: Fields,
  at: number | undefined,
  state: Fields,
): TurnsOrUnknown {
  switch (record.type) {
    case "event_msg":
      return readEvent(payload, at, state);
    case "response_item":
      return asFields(record.metadata).compaction_output ? [] : readRawItem(payload, at, state);
    case "turn_context":
      return [{ type: "about", cwd: firstText(payload.cwd) }];
    case "compacted": {
      const text = asText(payload.message).replace(/^Another language model[^\n]*\s*/, "");
      return [{ at, type: "summary", text }];
    }
    default:
      return IGNORED_RECORD_TYPES.test(asText(record.type)) ? [] : readLegacyRecord(record, state);
  }
}

export const transcripts: Transcripts = {
  form: "lines",
  find: (env) => filesIn(codexHome(env), /^\/(?:archived_)?sessions\/.*\.jsonl(?:\.zst)?$/),
  readSideFiles: readCodexSideFiles,
  read: readCodexRecord,
};
