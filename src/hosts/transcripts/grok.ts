/** Grok Build's stream of Agent Client Protocol updates. A message comes as a run of chunks. */
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { textOf } from "./blocks.ts";
import { ranCommand } from "./results.ts";
import type { Reading } from "./source.ts";
import { todoOf, toolCall } from "./tools.ts";
import { promptTurns, type Turn } from "./turns.ts";

/** The protocol's kinds of call that say more than a name need. */
const KINDS = new Map([["execute", "shell"], ["edit", "edit"], ["delete", "delete"]]);

function readCall(update: Fields, at: number | undefined): Turn[] {
  const { toolCallId, kind, title, rawInput, locations } = update;
  const name = KINDS.get(asText(kind)) ?? /^[\w.-]+$/.exec(asText(title))?.[0] ?? kind;
  const input = { files: locations, ...asFields(rawInput) };
  return [{ at, type: "tool", ...toolCall(toolCallId, name, input) }];
}

function readOutcome(update: Fields, at: number | undefined): Turn[] {
  const { toolCallId, status, content, rawOutput } = update;
  if (status !== "completed" && status !== "failed") return [];
  const { exit_code, exitCode, output_for_prompt, output } = asFields(rawOutput);
  const shown = textOf(asList(content).map((item) => asFields(item).content));
  const text = firstText(shown, output_for_prompt, output, rawOutput);
  const result = ranCommand(toolCallId, text, {
    code: exit_code ?? exitCode,
    failed: status === "failed",
  });
  return [{ at, type: "result", ...result }];
}

function readPrompt(
  text: string,
  meta: Fields,
  at: number | undefined,
  continues: boolean,
): Turn[] {
  if (meta.hideFromScrollback) return [];
  if (continues) return [{ at, type: "user", text, continues }];
  const id = typeof meta.promptIndex === "number" ? `prompt ${meta.promptIndex}` : undefined;
  const typed = firstText(meta.displayText) ?? text;
  // Only the end of the last piece may be trimmed.
  const space = typed.slice(typed.trimEnd().length);
  return promptTurns(typed, { id, at }, "user_query")
    .map((turn) => turn.type === "user" ? { ...turn, text: turn.text + space } : turn);
}

export function readGrokUpdate(record: Fields, state: Fields): Reading {
  const params = asFields(record.params);
  const update = asFields(params.update ?? record.update ?? record);
  const { sessionUpdate: kind, content } = update;
  if (typeof kind !== "string") return undefined;
  const meta = Object.assign(
    {},
    ...[record, params, update, content].map((part) => asFields(asFields(part)._meta)),
  ) as Fields;
  const at = parseTime(record.timestamp ?? meta.agentTimestampMs);
  const run = `${kind}${asText(meta.promptIndex)}${meta.hideFromScrollback ? " hidden" : ""}`;
  const continues = state.last === run;
  state.last = run;
  switch (kind) {
    case "user_message_chunk":
      return readPrompt(textOf(content), meta, at, continues);
    case "agent_message_chunk":
      return [{ at, type: "agent", text: textOf(content), continues }];
    case "tool_call":
      return [...readCall(update, at), ...readOutcome(update, at)];
    case "tool_call_update":
      return readOutcome(update, at);
    case "plan":
      return [{ at, type: "todos", items: asList(update.entries).map(todoOf), whole: true }];
    case "rewind_marker":
      return [{ at, type: "undo", to: `prompt ${asText(update.target_prompt_index)}` }];
    default:
      return [];
  }
}
