/** Antigravity's steps. A call has no id, and its result is a later step that does not name it. */
import {
  asFields,
  asList,
  asText,
  asTexts,
  type Fields,
  firstText,
  parseJson,
} from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { ranCommand, toolResult } from "./results.ts";
import type { Reading } from "./source.ts";
import { toolCall } from "./tools.ts";
import { type IdAndTime, promptTurns, titleTurns, type Turn } from "./turns.ts";

/** The shortened transcript holds each argument as JSON inside a string. */
function decoded(args: unknown): Fields {
  const pairs = Object.entries(asFields(args));
  return Object.fromEntries(pairs.map(([key, value]) => [key, parseJson(asText(value)) ?? value]));
}

function readResponse(step: Fields, idAndTime: IdAndTime, state: Fields): Turn[] {
  const calls = asList(step.tool_calls).map(asFields).map(({ name, args }, index) =>
    toolCall(`${idAndTime.id}.${index}`, name, decoded(args))
  );
  state.commands = calls.filter(({ command }) => command).map(({ call }) => call);
  state.others = calls.filter(({ command }) => !command).map(({ call }) => call);
  return [
    { ...idAndTime, type: "agent", text: firstText(step.content) ?? "" },
    ...calls.map((call): Turn => ({ ...idAndTime, type: "tool", ...call })),
  ];
}

function readOutcome(
  { type, status, content, exit_code }: Fields,
  idAndTime: IdAndTime,
  state: Fields,
): Turn[] {
  const isCommand = type === "RUN_COMMAND" || asTexts(state.others).length === 0;
  const waiting = isCommand ? "commands" : "others";
  const [call, ...rest] = asTexts(state[waiting]);
  state[waiting] = rest;
  if (!call || status === "RUNNING") return [];
  const [ok, output] = [status !== "ERROR", asText(content)];
  const result = isCommand
    ? ranCommand(call, output, { code: exit_code, failed: !ok })
    : toolResult(call, ok, output);
  const cancelled = result.cancelled || /^CANCEL/.test(asText(status));
  return [{ ...idAndTime, type: "result", ...result, cancelled }];
}

function readCheckpoint(text: string, idAndTime: IdAndTime): Turn[] {
  const title = titleTurns(/^# USER Objective:\s*(.+)/im.exec(text)?.[1]);
  // The first is routine, early in a conversation: nothing has been dropped.
  if (/^\s*\{\{ CHECKPOINT 0 \}\}/.test(text)) return title;
  const summary = text.slice(Math.max(0, text.search(/^# /m))).replace(
    /^# Conversation Logs[^]*/m,
    "",
  );
  return [{ type: "compacted" }, { ...idAndTime, type: "summary", text: summary }, ...title];
}

export function readAntigravityStep(step: Fields, state: Fields): Reading {
  if (typeof step.step_index !== "number" || typeof step.type !== "string") return undefined;
  const idAndTime = {
    id: asText(step.step_index),
    at: parseTime(step.created_at ?? step.timestamp),
  };
  const text = firstText(step.content) ?? "";
  if (step.type === "CHECKPOINT") return readCheckpoint(text, idAndTime);
  if (step.type === "PLANNER_RESPONSE") return readResponse(step, idAndTime, state);
  if (step.type === "USER_INPUT") {
    return step.source === "USER_EXPLICIT" ? promptTurns(text, idAndTime, "USER_REQUEST") : [];
  }
  return step.source === "MODEL" || step.type === "RUN_COMMAND"
    ? readOutcome(step, idAndTime, state)
    : [];
}
