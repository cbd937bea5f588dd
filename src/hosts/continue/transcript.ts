/**
 * Reads Continue's sessions. Each is one JSON document, whose messages have no ids or timestamps.
 */
import { pathFromUri } from "../../system/environment.ts";
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import { readBlockMessage, textOf } from "../shared/transcripts/blocks.ts";
import {
  type CommandEnding,
  endingFromExitCode,
  shellCommandResult,
  toolResult,
  UNFINISHED,
} from "../shared/transcripts/results.ts";
import {
  filesIn,
  readAll,
  type Transcripts,
  type TurnsOrUnknown,
} from "../shared/transcripts/reader.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import { titleTurns, type Turn } from "../shared/transcripts/turns.ts";
import { continueHome } from "./hooks.ts";

/** Matches the CLI's message for a command that has not finished. */
const NOT_ENDED =
  /^(?:Command moved|Failed to move) to background|^\[Command timed out after \d+ seconds/m;

/**
 * Works out how a command ended. `status` is the text that the editor extension stores next to the
 * output. The CLI stores none.
 */
function endingOf(output: string, status: string | undefined): CommandEnding {
  if (status === undefined) {
    if (NOT_ENDED.test(output)) return UNFINISHED;
    // The CLI reports a failure only if the command wrote to stderr. Without stderr output, the
    // outcome is therefore unknown.
    return endingFromExitCode(output.includes("\nStderr: ") ? 0 : undefined);
  }
  if (/^Command (?:is running|timed out)/.test(status)) return UNFINISHED;
  const code = /failed with exit code (\d+)$/.exec(status)?.[1];
  if (!code && status.startsWith("Command failed with: ")) return { failed: true };
  return endingFromExitCode(/^\s*(?:Background c|C)ommand completed$/.test(status) ? 0 : code);
}

function readCall({ toolCallId, toolCall: call, parsedArgs, status, output }: Fields): Turn[] {
  const { name, arguments: input } = asFields(asFields(call).function);
  const tool = toolCall(toolCallId, name, parsedArgs ?? input);
  if (!/^(?:done|errored|canceled)$/.test(asText(status))) return [{ type: "tool", ...tool }];
  const items = asList(output).map(asFields);
  // The editor extension gives the exit code in `status`, and the CLI as a prefix of the output.
  const text = textOf(items.flatMap((item) => [item.content, item.status]))
    .replace(
      /^(?:Error executing tool \S+ )?(?:Error: )?Error \(exit code (\d+)\): /,
      "Exit code $1\n",
    );
  const statusText = firstText(...items.map((item) => item.status));
  const ending = status === "done" ? endingOf(text, statusText) : { failed: true };
  const result = tool.command
    ? { ...shellCommandResult(tool.call, text, ending), mayLackOutcome: !statusText }
    : toolResult(tool.call, status === "done", text);
  return [{ type: "tool", ...tool }, {
    type: "result",
    ...result,
    cancelled: result.cancelled || status === "canceled",
  }];
}

function readContinueItem(
  { message, toolCallStates, toolCallState, conversationSummary }: Fields,
): TurnsOrUnknown {
  const { role, content } = asFields(message);
  const summary = firstText(conversationSummary);
  if (summary) return [{ type: "summary", text: summary }];
  if (role === "system" || role === "thinking") return [];
  const calls = [toolCallStates ?? toolCallState ?? []].flat().map(asFields).flatMap(readCall);
  const turns = readBlockMessage(role, content, {});
  return turns && [...turns, ...calls];
}

function readContinueDocument(
  { sessionId, workspaceDirectory, title, history }: Fields,
): TurnsOrUnknown {
  const turns = Array.isArray(history)
    ? readAll(history.map(asFields), readContinueItem)
    : undefined;
  const cwd = firstText(workspaceDirectory);
  return turns && [
    { type: "about", session: firstText(sessionId), cwd: cwd && pathFromUri(cwd) },
    ...turns,
    ...titleTurns(title),
  ];
}

export const transcripts: Transcripts = {
  form: "document",
  find: (env) => filesIn(`${continueHome(env)}/sessions`, /^\/(?!sessions\.json)[^/]+\.json$/),
  read: readContinueDocument,
  readItem: readContinueItem,
};
