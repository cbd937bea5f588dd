/** Claude Code's transcripts: one JSON record on each line. */
import { ownWords } from "../../text/messages/own_words.ts";
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { withoutElements } from "../../text/sanitise.ts";
import { readMessage, textOf } from "../shared/transcripts/blocks.ts";
import { noteClaudeCall, readClaudeNotices, readClaudeResult } from "./shell.ts";
import {
  afterCopies,
  filesIn,
  type Reading,
  type Transcripts,
} from "../shared/transcripts/source.ts";
import { type IdAndTime, promptTurns, type Turn, typedTurns } from "../shared/transcripts/turns.ts";
import { basename } from "pathe";
import { home } from "./hooks.ts";

const BOOKKEEPING =
  /^(?:attachment|system|summary|progress|api-|call-started|queue-|last-prompt|tools-|cost-|file-history|session_)/;

const inTag = (tag: string, text: string): string | undefined =>
  new RegExp(`<${tag}>([^]*)</${tag}>`).exec(text)?.[1]?.trim();

/** What a person typed that the host stores in tags of its own, or undefined for anything else. */
function readTagged(text: string, idAndTime: IdAndTime): Turn[] | undefined {
  const [, tag] = /^<(command-name|command-message|bash-input)>/.exec(text) ?? [];
  if (!tag) return undefined;
  if (tag === "bash-input") {
    return [{ ...idAndTime, type: "user", text: `!${inTag(tag, text) ?? ""}`, via: "shell" }];
  }
  const name = `/${inTag("command-name", text)?.replace(/^\//, "") ?? ""}`;
  const typed = typedTurns(`${name} ${inTag("command-args", text) ?? ""}`, idAndTime);
  // A skill's record opens with its message, and one of the host's own commands with its name.
  return typed.length > 0 || tag === "command-name"
    ? typed
    : [{ ...idAndTime, type: "skill", text: name }];
}

const hasResult = (content: unknown): boolean =>
  asList(content).some((block) => asFields(block).type === "tool_result");

/** A summary, without the host's words around it or the model's working before it. */
function summaryIn(text: string): string {
  return withoutElements(text, "system-reminder")
    .replace(/^This session is being continued[^\n]*\s*/, "")
    .replace(/^(?:Analysis:[^]*?\n)?Summary:\s*/, "")
    .replace(
      /\n(?:If you need specific details|(?:Please c|C)ontinue the conversation from)[^]*$/,
      "",
    );
}

/** The records beside the conversation that hold something: titles, and words typed during a turn. */
function readAside(record: Fields, idAndTime: IdAndTime): Turn[] | undefined {
  const titles = { customTitle: "person", aiTitle: undefined, summary: "guess" } as const;
  for (const [key, by] of Object.entries(titles)) {
    const text = /^(?:\w+-title|summary)$/.test(asText(record.type)) && firstText(record[key]);
    if (text) return [{ type: "title", text, by }];
  }
  const { type, prompt, commandMode = "prompt", isMeta, origin } = asFields(record.attachment);
  const isTyped = type === "queued_command" && commandMode === "prompt" && !isMeta &&
    (asFields(origin).kind ?? "human") === "human";
  const typed = record.operation === "enqueue" ? record.content : isTyped ? prompt : undefined;
  return typed === undefined || record.isSidechain
    ? undefined
    : promptTurns(textOf(typed), idAndTime).map((turn) => ({ ...turn, via: "queued" }));
}

/** The field by which a record that `resume --whole` wrote names the stored session. */
export const COPY_FIELD = "carryoverCopyOf";

export function readClaudeRecord(record: Fields, state: Fields): Reading {
  if (record[COPY_FIELD]) {
    state.copyOf = record[COPY_FIELD];
    return [];
  }
  const idAndTime = { id: firstText(record.uuid), at: parseTime(record.timestamp) };
  const turns = afterCopies(readOwnRecord(record, state, idAndTime), state);
  const ended = readClaudeNotices(state, record)
    .map((result): Turn => ({ ...idAndTime, type: "result", ...result }));
  return ended.length > 0 ? [...ended, ...turns ?? []] : turns;
}

function readBlocks(record: Fields, state: Fields, idAndTime: IdAndTime): Reading {
  const { role = record.type, content } = asFields(record.message);
  const details = asFields(record.toolUseResult);
  const turns = readMessage(
    role,
    content,
    idAndTime,
    "user-memory-input",
    (block) => readClaudeResult(state, block, details),
  );
  const commands = turns?.flatMap((turn) => turn.type === "tool" && turn.command ? turn.call : []);
  for (const block of asList(content).map(asFields)) {
    if (block.type !== "tool_use") continue;
    noteClaudeCall(state, block, !!commands?.includes(asText(block.id)));
  }
  return turns;
}

function readOwnRecord(record: Fields, state: Fields, idAndTime: IdAndTime): Reading {
  const { type } = record;
  if (type !== "user" && type !== "assistant") {
    const aside = readAside(record, idAndTime);
    if (aside) return aside;
    // Each release adds small notes about the session. They hold a few plain values, and no speech.
    const isNote = "sessionId" in record &&
      Object.entries(record).every(([key, value]) =>
        typeof value !== "object" && !/^(?:text|content|message|body|role)$/.test(key)
      );
    return isNote || BOOKKEEPING.test(asText(type)) ? [] : undefined;
  }
  const { role = type, content, stop_reason } = asFields(record.message);
  const text = role === "user" ? textOf(content) : "";
  // A rate limit is stored as if the model had said it, and Escape as if the person had.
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
    : isTagged && readTagged(ownWords(text), idAndTime) || readBlocks(record, state, idAndTime);
  // `/rewind` leaves no mark: the next prompt has the same parent as the first that it took back.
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
  find: (env) => filesIn(`${home(env)}/projects`, /\.jsonl$/),
  describe: (path) => ({ session: basename(path, ".jsonl") }),
  read: readClaudeRecord,
  forks: true,
};
