/**
 * Reads messages made of `text`, `tool_use` and `tool_result` blocks, a format that several hosts
 * use.
 */
import { asFields, asList, asText, type Fields } from "../../../system/json.ts";
import { shellCommandResult, toolResult } from "./results.ts";
import type { TurnsOrUnknown } from "./reader.ts";
import { toolCall } from "./tools.ts";
import { type IdAndTime, promptTurns, type ToolResult, type Turn } from "./turns.ts";

export type { IdAndTime };

/** Matches the types of parts that may have a `text` but are reasoning or attachments. */
const NON_MESSAGE_PART = /think|reason|thought|^(?:file|document|resource|attachment)/i;

function textOfPart(part: unknown): string {
  if (typeof part === "string") return part;
  const { type, thought, text } = asFields(part);
  return typeof text !== "string" || thought || NON_MESSAGE_PART.test(asText(type)) ? "" : text;
}

/** Returns the text of a string, a part or a list of parts, without reasoning or attached files. */
export function textOf(content: unknown): string {
  return Array.isArray(content)
    ? content.map(textOfPart).filter((text) => text !== "").join("\n")
    : textOfPart(content);
}

const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

/** Decodes the five predefined XML entities, such as `&lt;`. */
export function unescapeXml(text: string): string {
  return text.replace(/&(lt|gt|amp|quot|apos);/g, (_, name: string) => ENTITIES[name] ?? "");
}

function readDefaultResult({ tool_use_id, is_error, content, exit_code }: Fields): ToolResult {
  return exit_code === undefined
    ? toolResult(tool_use_id, !is_error, textOf(content))
    : shellCommandResult(tool_use_id, textOf(content), { code: exit_code, failed: !!is_error });
}

/**
 * Converts one message to turns, or returns undefined if its role or content is not recognised.
 * `wrapper` is the name of the tag that the host puts around a prompt.
 */
export function readBlockMessage(
  role: unknown,
  content: unknown,
  idAndTime: IdAndTime,
  wrapper?: string,
  readResult: (block: Fields) => ToolResult | ToolResult[] = readDefaultResult,
): TurnsOrUnknown {
  if (role !== "user" && role !== "assistant" && role !== "tool") return undefined;
  if (typeof content !== "string" && !Array.isArray(content)) return undefined;
  const turns: Turn[] = [];
  const text = textOf(content);
  if (role === "user") turns.push(...promptTurns(text, idAndTime, wrapper));
  else if (text && role === "assistant") turns.push({ ...idAndTime, type: "agent", text });
  let isRecognised = text !== "" || content.length === 0;
  for (const block of asList(content).map(asFields)) {
    isRecognised ||=
      /^(?:text|tool_|(?:redacted_)?thinking|reasoning|file|image|document|server_tool)|_result$/
        .test(
          asText(block.type),
        );
    if (block.type === "tool_use") {
      turns.push({ ...idAndTime, type: "tool", ...toolCall(block.id, block.name, block.input) });
    } else if (block.type === "tool_result") {
      for (const result of [readResult(block)].flat()) {
        turns.push({ ...idAndTime, type: "result", ...result });
      }
    }
  }
  return isRecognised ? turns : undefined;
}
