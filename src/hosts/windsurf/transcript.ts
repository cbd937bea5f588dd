/**
 * Reads Windsurf's transcripts. Each line is a step whose details are under a key named after its
 * type, as in `{ "type": "user_input", "user_input": { … } }`.
 */
import { asFields, asText, type Fields, firstText } from "../../system/json.ts";
import { shellCommandResult } from "../shared/transcripts/results.ts";
import { filesIn, type Transcripts, type TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import { promptTurns, type Turn } from "../shared/transcripts/turns.ts";

/** Matches the steps in which the agent only looks something up or updates its own notes. */
const IGNORED_STEPS =
  /^(?:find|checkpoint|(?:view|list|read|search|grep|mcp|find)_\w+|\w+_search|(?:retrieve_)?memory|todo_list|command_status|error_message|suggested_responses)$/;

function readCommand(details: Fields, status: unknown, state: Fields): Turn[] {
  // Number the commands to give each call an id. `state.commands` is the count so far.
  const call = `command ${state.commands = Number(state.commands ?? 0) + 1}`;
  const command = firstText(details.command, details.command_line);
  const tool: Turn = {
    type: "tool",
    ...toolCall(call, "run_command", { command, cwd: details.cwd }),
  };
  const cancelled = !!details.user_rejected || /^cancel/i.test(asText(status));
  if (details.exit_code === undefined && !cancelled) return [tool];
  const output = firstText(details.output, details.combined_output, details.stderr);
  const unfinished = !cancelled && /^(?:running|pending|waiting)/i.test(asText(status));
  return [tool, {
    type: "result",
    ...shellCommandResult(call, output, { code: details.exit_code, failed: cancelled, unfinished }),
    cancelled,
  }];
}

function readWindsurfStep(step: Fields, state: Fields): TurnsOrUnknown {
  if (typeof step.type !== "string") return undefined;
  const details = asFields(step[step.type]);
  switch (step.type) {
    case "user_input":
      return promptTurns(asText(details.user_response), {});
    case "planner_response":
      return [{ type: "agent", text: asText(details.response) }];
    case "code_action":
      return [{ type: "tool", ...toolCall("", "edit", details) }];
    case "run_command":
      return readCommand(details, step.status, state);
    default:
      return IGNORED_STEPS.test(step.type) ? [] : undefined;
  }
}

export const transcripts: Transcripts = {
  form: "lines",
  find: (env) => filesIn(`${env.home}/.windsurf/transcripts`, /\.jsonl$/),
  read: readWindsurfStep,
};
