/**
 * Helpers that the readers of history stores share: size checks, JSON reading and building turns.
 */
import { dirname, isAbsolute } from "pathe";
import { isCheckoutTop } from "../../../projects/checkout.ts";
import { attempt, Failure } from "../../../system/errors.ts";
import { readSlice, statOf } from "../../../system/files.ts";
import { asFields, asList, type Fields, parseJsonWithDepthLimit } from "../../../system/json.ts";
import { parseSingleJsonValue, type Shrink } from "../../../system/large_json.ts";
import { LIMITS } from "../../../system/limits.ts";
import { readChunks } from "../../../system/lines.ts";
import { textOf } from "../transcripts/blocks.ts";
import {
  cancelledCall,
  type CommandEnding,
  shellCommandResult,
  toolResult,
} from "../transcripts/results.ts";
import { readAll, type TurnsOrUnknown, withoutOutputs } from "../transcripts/reader.ts";
import { toolCall } from "../transcripts/tools.ts";
import type { IdAndTime, ToolResult, Turn } from "../transcripts/turns.ts";

/** How much of a long output is kept at its start, and again at its end. */
const OUTPUT_EDGE_CHARS = 8 * 1024;

export function checkSize(size: number, limit: number = LIMITS.transcriptDocument): void {
  if (size > limit) throw new Failure("REFUSED", `It is over the limit of ${limit} bytes`);
}

/**
 * Parses a file that holds one JSON array or object. `shrink` replaces each item with a smaller
 * value during parsing, so the file may then be far larger than memory.
 */
export function readJsonDocument(path: string, shrink?: Shrink): unknown {
  checkSize(statOf(path)?.size ?? 0, shrink && LIMITS.decompressed);
  return parseSingleJsonValue(readChunks(path), shrink);
}

/** Returns the value as an object, parsing it first if it is a JSON string. */
export function fieldsIn(value: unknown): Fields {
  return asFields(typeof value === "string" ? parseJsonWithDepthLimit(value) : value);
}

/** Like `readAll`, but saves memory by dropping the tool outputs that are not needed. */
export function readAllWithoutOutputs<T>(
  items: Iterable<T>,
  read: (item: T) => TurnsOrUnknown,
): TurnsOrUnknown {
  return readAll(items, withoutOutputs(read));
}

/**
 * Keeps only the start and end of a long output, because a whole conversation is held in memory.
 */
function truncateMiddle(output: string): string {
  return output.length > 2 * OUTPUT_EDGE_CHARS
    ? [output.slice(0, OUTPUT_EDGE_CHARS), output.slice(-OUTPUT_EDGE_CHARS)].join("\n")
    : output;
}

function buildResultTurn(
  idAndTime: IdAndTime,
  result: ToolResult,
  overrides: Partial<ToolResult>,
): Turn {
  const cancelled = overrides.cancelled || result.cancelled;
  return { ...idAndTime, type: "result", ...result, ...overrides, cancelled };
}

/** Builds the result turn of a shell command. */
export function commandResultTurn(
  idAndTime: IdAndTime,
  call: unknown,
  output = "",
  ending: CommandEnding = {},
  overrides: Partial<ToolResult> = {},
): Turn {
  return buildResultTurn(
    idAndTime,
    shellCommandResult(call, truncateMiddle(output), ending),
    overrides,
  );
}

/**
 * Builds the result turn of a call that was refused, interrupted or killed. `refusal` is the reason
 * that the user gave.
 */
export function cancelledTurn(idAndTime: IdAndTime, call: unknown, refusal?: string): Turn {
  return { ...idAndTime, type: "result", ...cancelledCall(call), refusal };
}

/** Builds the result turn of any tool other than a shell. */
export function resultTurn(
  idAndTime: IdAndTime,
  call: unknown,
  ok: boolean,
  output = "",
  overrides: Partial<ToolResult> = {},
): Turn {
  return buildResultTurn(idAndTime, toolResult(call, ok, truncateMiddle(output)), overrides);
}

/**
 * Converts an assistant message in the OpenAI chat-completions format to turns: its text, and then
 * its tool calls.
 */
export function chatCompletionTurns(
  idAndTime: IdAndTime,
  content: unknown,
  calls: unknown,
): Turn[] {
  const text = textOf(content).replace(/^\s*<think>[^]*?<\/think>/, "");
  const tools = asList(typeof calls === "string" ? parseJsonWithDepthLimit(calls) : calls).map(
    asFields,
  )
    .map((call): Turn => {
      const { name, arguments: input } = asFields(call.function ?? call);
      return { ...idAndTime, type: "tool", ...toolCall(call.id, name, input) };
    });
  return [{ ...idAndTime, type: "agent", text }, ...tools];
}

/** Returns the first megabyte of a transcript, in which callers search for the session's folder. */
export function readFileStart(path: string): string {
  return attempt(() => readSlice(path, 0, Math.min(statOf(path)?.size ?? 0, 1024 * 1024))) ?? "";
}

/**
 * Returns the root of the git repository that contains `folder`, as a list of one. The list is
 * empty outside a repository, because a file edited there does not identify a project.
 */
export function repositoryOf(folder: string): string[] {
  if (!isAbsolute(folder) || dirname(folder) === folder) return [];
  return isCheckoutTop(folder) ? [folder] : repositoryOf(dirname(folder));
}
