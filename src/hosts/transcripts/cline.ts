/** The Cline CLI's messages: one document of Claude-style blocks. */
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { readMessage, textOf } from "./blocks.ts";
import { ranCommand, toolResult } from "./results.ts";
import { readAll, type Reading } from "./source.ts";
import type { ToolResult } from "./turns.ts";

/** A result lists one outcome for each command or file, and has no `is_error` when one failed. */
export function readClineResult(
  { tool_use_id: call, name, is_error, content }: Fields,
): ToolResult {
  const outcomes = [content].flat().map(asFields).filter((item) => "success" in item);
  const failed = outcomes.filter(({ success }) => success === false);
  const ok = !is_error && failed.length === 0;
  if (outcomes.length === 0) {
    const output = textOf(content);
    const answers = ok && /^ask_/.test(asText(name)) ? [{ answer: output }] : undefined;
    return { ...toolResult(call, ok, output), answers };
  }
  const output = textOf(
    (ok ? outcomes : failed).map(({ result, error }) => firstText(result, error)),
  );
  return ranCommand(call, output, { failed: !ok, endedWell: ok });
}

/** A slash command is stored as an element around its arguments. */
function asTyped(block: unknown): unknown {
  const [, name, words] =
    /<user_command slash="([\w:-]+)">([^]*)<\/user_command>/.exec(textOf(block)) ?? [];
  return name ? { type: "text", text: `/${name} ${words}` } : block;
}

export function readClineMessage({ id, ts, role, content, metadata }: Fields): Reading {
  const { displayRole, kind, summary } = asFields(metadata);
  const idAndTime = { id: firstText(id), at: parseTime(ts) };
  if (kind === "compaction_summary") {
    return [{ ...idAndTime, type: "summary", text: firstText(summary) ?? textOf(content) }];
  }
  if (displayRole === "system") return [];
  const blocks = role === "user" && Array.isArray(content) ? content.map(asTyped) : content;
  return readMessage(role, blocks, idAndTime, "user_input", readClineResult);
}

export function readClineDocument({ sessionId, agent, messages }: Fields): Reading {
  const turns = Array.isArray(messages)
    ? readAll(asList(messages).map(asFields), readClineMessage)
    : undefined;
  const background = (agent ?? "lead") !== "lead";
  return turns && [{ type: "about", session: firstText(sessionId), background }, ...turns];
}
