/**
 * Reads two kinds of item in a Codex rollout (its transcript file): the items of `item_completed`
 * events, and the raw messages that were exchanged with the model.
 */
import { userWrittenText } from "../../text/messages/user_text.ts";
import { asFields, asText, asTexts, type Fields, firstText } from "../../system/json.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import { readDelegatedPrompt } from "./threads.ts";
import { shellCommandResult } from "../shared/transcripts/results.ts";
import type { TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import {
  isPullRequestTool,
  type MessageTurn,
  type ToolCall,
  type ToolResult,
  type Turn,
} from "../shared/transcripts/turns.ts";

const IGNORED_ITEM_TYPES =
  /^(?:HookPrompt|ContextCompaction|Reasoning|WebSearch|Image|Sub|Collab|Dynamic|Extension|Sleep|FunctionCallOutput|E\w+ReviewMode)/;

export function patchedPaths(changes: unknown): string[] {
  return Object.entries(asFields(changes))
    .map(([path, change]) => firstText(asFields(change).move_path) ?? path);
}

export function readCompletedItem(item: Fields, at: number | undefined): TurnsOrUnknown {
  const idAndTime = { id: firstText(item.id), at };
  const call = idAndTime.id ?? "";
  const ok = item.status !== "failed" && item.status !== "declined" && !item.exit_code;
  const callAndResult = (tool: Omit<ToolCall, "call">, overrides?: Partial<ToolResult>): Turn[] => [
    { ...idAndTime, type: "tool", call, ...tool },
    {
      ...idAndTime,
      type: "result",
      call,
      outcome: ok ? "passed" : "failed",
      ...overrides,
      ...item.status === "declined" && { cancelled: true },
    },
  ];
  switch (item.type) {
    case "CommandExecution": {
      const output = firstText(item.aggregated_output, item.stderr);
      const result = shellCommandResult(call, output, { code: item.exit_code, failed: !ok });
      // Codex reports -1 or 137 for a command that it killed, for example when Codex itself exits.
      result.cancelled ||= item.exit_code === -1 || item.exit_code === 137;
      return callAndResult(
        toolCall(call, "shell", { command: item.command, cwd: item.cwd }),
        result,
      );
    }
    case "FileChange":
      return callAndResult({ name: "apply_patch", paths: patchedPaths(item.changes), edits: true });
    case "Plan":
      return [{ ...idAndTime, type: "plan", text: firstText(item.text) ?? "" }];
    case "McpToolCall": {
      const name = `${asText(item.server)}.${asText(item.tool)}`;
      const { resumes } = toolCall(call, name, item.arguments);
      const { content, structuredContent } = asFields(item.result);
      const result = isPullRequestTool(name)
        ? { output: `${textOf(content)}\n${JSON.stringify(structuredContent ?? {})}` }
        : undefined;
      return callAndResult({ name, ...resumes && { resumes } }, result);
    }
    default:
      return IGNORED_ITEM_TYPES.test(asText(item.type)) ? [] : undefined;
  }
}

/**
 * Whether Codex, and not the user, added this part of a message. Such a part is either a single XML
 * element, or a lone `<image>` or `</image>` tag.
 */
const isHostMarkup = (text: string): boolean =>
  /^<\/?image\b[^>]*>$/.test(text) ||
  text.endsWith(`</${/^<([\w -]+?)(?:>| \w+=)/.exec(text)?.[1]}>`);

/** Marks a message in the "commentary" phase as interim, because the agent goes on working. */
export function interimFlagOf({ phase }: Fields): Pick<MessageTurn, "interim"> {
  return phase === "commentary" ? { interim: true } : {};
}

/**
 * Reads a raw message that was sent to or from the model. A raw prompt includes text that Codex
 * added, and only the parts that the user typed are returned.
 */
export function readRawMessage(message: Fields, at: number | undefined): Turn[] {
  const { role, content, internal_chat_message_metadata_passthrough: metadata } = message;
  if (role === "assistant") {
    return [{ at, type: "agent", text: textOf(content), ...interimFlagOf(message) }];
  }
  if (role !== "user") return [];
  const parts = [content].flat().map((part) => textOf(part).trim());
  const delegatedPrompt = parts.map(readDelegatedPrompt).find(Boolean);
  if (delegatedPrompt) return [{ at, type: "user", ...delegatedPrompt, raw: true }];
  // Newer releases record the kind of each part.
  const kinds = asTexts(asFields(metadata).content_item_kinds);
  const isTypedByUser = (part: string, index: number): boolean =>
    !isHostMarkup(part) && /^(?:user\.|unknown)/.test(kinds[index] ?? "unknown");
  const text = parts.filter(isTypedByUser).map((part) => userWrittenText(part))
    .filter(Boolean).join("\n");
  // The oldest rollouts record their working directory only in this message.
  const context = parts.find((part) => part.startsWith("<environment_context>")) ?? "";
  const cwd = /(?:<cwd>|^Current working directory: )([^<\n]+)/m.exec(context)?.[1];
  return [
    ...cwd ? [{ type: "about" as const, cwd }] : [],
    ...text ? [{ at, type: "user" as const, text, raw: true }] : [],
  ];
}
