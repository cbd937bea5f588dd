/** Messages as opencode and Kilo keep them: in SQLite, in an export, and in a plugin's hands. */
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { textOf } from "./blocks.ts";
import { ranCommand, toolResult } from "./results.ts";
import { readAll, type Reading } from "./source.ts";
import { toolCall } from "./tools.ts";
import { type IdAndTime, promptTurns, titleTurns, type Turn } from "./turns.ts";

/** The messages of version 2 that are no part of the conversation. */
const BOOKKEEPING = /^(?:synthetic|system|idle|shell|skill)$|-(?:switched|selected)$/;

/** `run` stores a prompt that has spaces inside quotes of its own. */
function unquoted(text: string): string {
  return /^"(?:[^"\\]|\\[^])*"$/.test(text.slice(0, 1 << 16))
    ? text.slice(1, -1).replaceAll('\\"', '"')
    : text;
}

function readTool(part: Fields, idAndTime: IdAndTime): Turn[] {
  const state = asFields(part.state);
  if (state.status === "pending" || state.status === "streaming") return [];
  const tool = toolCall(part.callID ?? part.id, part.tool ?? part.name, state.input);
  const call: Turn = { ...idAndTime, type: "tool", ...tool };
  if (state.status === "running") return [call];
  const { exit, output: printed } = asFields(state.metadata ?? state.structured);
  const ok = state.status === "completed";
  // The metadata's output is free of what hooks append.
  const output = firstText(state.error, asFields(state.error).message, printed, state.output) ??
    textOf(state.content);
  const result = tool.command
    ? ranCommand(tool.call, output, { code: exit, failed: !ok })
    : toolResult(tool.call, ok, output);
  return [call, { ...idAndTime, type: "result", ...result }];
}

function readPart(part: Fields, role: "user" | "assistant", at: number | undefined): Turn[] {
  const idAndTime = { id: firstText(part.id), at };
  const { start, end } = asFields(part.time);
  if (part.type === "tool") return readTool(part, idAndTime);
  // A part that is still being streamed will come again, whole.
  if (part.type !== "text" || part.synthetic || part.ignored || (start && !end)) return [];
  const text = firstText(part.text) ?? "";
  return role === "user"
    ? promptTurns(unquoted(text), idAndTime)
    : [{ ...idAndTime, type: "agent", text }];
}

/** Version 2 keeps a message in one piece. */
function readWhole({ id, type, time, text, content, summary }: Fields): Reading {
  const idAndTime = { id: firstText(id), at: parseTime(asFields(time).created) };
  if (type === "user") return promptTurns(unquoted(asText(text)), idAndTime);
  if (type === "compaction") return [{ ...idAndTime, type: "summary", text: asText(summary) }];
  if (type !== "assistant") return BOOKKEEPING.test(asText(type)) ? [] : undefined;
  return asList(content).map(asFields).flatMap((part) =>
    readPart({ id, ...part }, type, idAndTime.at)
  );
}

function readMessage(message: Fields): Reading {
  if (!message.info) return readWhole(message);
  const { id, role, summary, time } = asFields(message.info);
  if (role !== "user" && role !== "assistant") return undefined;
  const at = parseTime(asFields(time).created);
  const turns = asList(message.parts).flatMap((part) => readPart(asFields(part), role, at));
  if (summary !== true) return turns;
  const text = turns.flatMap((turn) => turn.type === "agent" ? turn.text : []).join("\n");
  return [{ id: firstText(id), at, type: "summary", text }];
}

/** `info` is what the host says of their session: its title, and the message that was undone. */
export function readOpencodeMessages(messages: unknown, info: Fields = {}): Reading {
  const all = asList(messages).map(asFields);
  const turns = readAll(all, readMessage);
  const { messageID } = asFields(info.revert);
  const undone = all.find((message) =>
    messageID && asFields(message.info ?? message).id === messageID
  );
  const prompt = undone && readMessage(undone)?.find(({ type }) => type === "user");
  const undo: Turn[] = prompt ? [{ type: "undo", to: prompt.id }] : [];
  return turns && [...turns, ...undo, ...titleTurns(info.title)];
}
