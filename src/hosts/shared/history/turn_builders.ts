/** What the readers of stores are built from. */
import { dirname, isAbsolute } from "pathe";
import { attempt, Failure } from "../../../system/errors.ts";
import { exists, readSlice, statOf } from "../../../system/files.ts";
import { asFields, asList, type Fields, parseShallow } from "../../../system/json.ts";
import { type Shrink, valueIn } from "../../../system/large_json.ts";
import { LIMITS } from "../../../system/limits.ts";
import { readChunks } from "../../../system/lines.ts";
import { textOf } from "../transcripts/blocks.ts";
import { cancelledCall, type Ending, ranCommand, toolResult } from "../transcripts/results.ts";
import { readAll, type Reading, withoutOutputs } from "../transcripts/source.ts";
import { toolCall } from "../transcripts/tools.ts";
import type { IdAndTime, ToolResult, Turn } from "../transcripts/turns.ts";

const OUTPUT_EDGE = 8 * 1024;

export function checkSize(size: number, limit: number = LIMITS.transcriptDocument): void {
  if (size > limit) throw new Failure("REFUSED", `It is over the limit of ${limit} bytes`);
}

/** A file that is one JSON list or object. With `shrink`, it may be far larger than memory allows. */
export function readJson(path: string, shrink?: Shrink): unknown {
  checkSize(statOf(path)?.size ?? 0, shrink && LIMITS.decompressed);
  return valueIn(readChunks(path), shrink);
}

/** An object, or the JSON of one. */
export function fieldsIn(value: unknown): Fields {
  return asFields(typeof value === "string" ? parseShallow(value) : value);
}

/** As `readAll`, for items that should not all be in memory at once. */
export function readEach<T>(items: Iterable<T>, read: (item: T) => Reading): Reading {
  return readAll(items, withoutOutputs(read));
}

/** A whole conversation is held in memory, so only the ends of an output are kept. */
function endsOf(output: string): string {
  return output.length > 2 * OUTPUT_EDGE
    ? [output.slice(0, OUTPUT_EDGE), output.slice(-OUTPUT_EDGE)].join("\n")
    : output;
}

function turnOf(idAndTime: IdAndTime, result: ToolResult, more: Partial<ToolResult>): Turn {
  const cancelled = more.cancelled || result.cancelled;
  return { ...idAndTime, type: "result", ...result, ...more, cancelled };
}

/** The result of a shell command. */
export function commandTurn(
  idAndTime: IdAndTime,
  call: unknown,
  output = "",
  ending: Ending = {},
  more: Partial<ToolResult> = {},
): Turn {
  return turnOf(idAndTime, ranCommand(call, endsOf(output), ending), more);
}

/** The result of a call that was refused, interrupted or killed. `refusal` is what the person said. */
export function cancelledTurn(idAndTime: IdAndTime, call: unknown, refusal?: string): Turn {
  return { ...idAndTime, type: "result", ...cancelledCall(call), refusal };
}

/** The result of any tool but a shell. */
export function resultTurn(
  idAndTime: IdAndTime,
  call: unknown,
  ok: boolean,
  output = "",
  more: Partial<ToolResult> = {},
): Turn {
  return turnOf(idAndTime, toolResult(call, ok, endsOf(output)), more);
}

/** An answer in the chat-completions shape: its words, and then its calls. */
export function answerTurns(idAndTime: IdAndTime, content: unknown, calls: unknown): Turn[] {
  const text = textOf(content).replace(/^\s*<think>[^]*?<\/think>/, "");
  const tools = asList(typeof calls === "string" ? parseShallow(calls) : calls).map(asFields)
    .map((call): Turn => {
      const { name, arguments: input } = asFields(call.function ?? call);
      return { ...idAndTime, type: "tool", ...toolCall(call.id, name, input) };
    });
  return [{ ...idAndTime, type: "agent", text }, ...tools];
}

/** The start of a transcript, to look for its folder in. */
export function openingText(path: string): string {
  return attempt(() => readSlice(path, 0, Math.min(statOf(path)?.size ?? 0, 1024 * 1024))) ?? "";
}

/** The repository that holds a folder. A file that was edited outside any says nothing of a project. */
export function repositoryOf(folder: string): string[] {
  if (!isAbsolute(folder) || dirname(folder) === folder) return [];
  return exists(`${folder}/.git`) ? [folder] : repositoryOf(dirname(folder));
}
