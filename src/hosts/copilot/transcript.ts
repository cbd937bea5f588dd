/** Reads the event log of Copilot CLI. VS Code's built-in agent writes the same format. */
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { readCopilotNotice, readCopilotResult, recordCopilotCall } from "./shell.ts";
import { todosInSql } from "./todos.ts";
import { filesIn, type Transcripts, type TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import {
  promptTurns,
  titleTurns,
  type ToolResult,
  type Turn,
} from "../shared/transcripts/turns.ts";
import { copilotHome } from "./hooks.ts";
import { dirname } from "pathe";
import { attempt } from "../../system/errors.ts";
import { readSlice } from "../../system/files.ts";

/**
 * Matches the events that hold no conversation: first whole families such as `hook.`, and then
 * single events of the `system.`, `assistant.` and `tool.` families.
 */
const IGNORED_EVENTS =
  /^(?:(?:hook|model|session|permission|subagent|skill|mcp|external_tool|tool_search|human_response)\.|system\.message$|assistant\.(?:turn|reason|usage|intent|fusion)|tool\.(?:execution_p|shell_output))/;

/**
 * Builds the git remote's URL. Copilot records a repository as `owner/name`, or for Azure DevOps as
 * `organisation/project/name`.
 */
function remoteOf({ repository, repositoryHost, hostType }: Fields): string | undefined {
  const name = firstText(repository);
  if (!name) return undefined;
  return hostType === "ado"
    ? `https://dev.azure.com/${name.replace(/\/(?=[^/]*$)/, "/_git/")}`
    : `https://${firstText(repositoryHost) ?? "github.com"}/${name}`;
}

export function readCopilotRecord(record: Fields, state: Fields): TurnsOrUnknown {
  const data = asFields(record.data);
  const idAndTime = { id: firstText(record.id), at: parseTime(record.timestamp) };
  if (record.agentId || data.parentToolCallId) return [];
  const turnOf = (result: ToolResult): Turn => ({ ...idAndTime, type: "result", ...result });
  switch (record.type) {
    case "session.start":
    case "session.resume":
    case "session.context_changed": {
      const context = asFields(data.context ?? data);
      return [{
        type: "about",
        session: firstText(data.sessionId),
        cwd: firstText(context.cwd),
        branch: firstText(context.branch),
        remote: remoteOf(context),
        commit: firstText(context.headCommit),
      }];
    }
    case "user.message": {
      if (typeof data.content !== "string") return undefined;
      const isTyped = (data.source ?? "user") === "user" && !data.isAutopilotContinuation;
      const turns = isTyped ? promptTurns(data.content, idAndTime) : [];
      return data.delivery === "steering"
        ? turns.map((turn) => ({ ...turn, via: "queued" }))
        : turns;
    }
    case "tool.user_requested": {
      const command = firstText(asFields(data.arguments).command);
      return command ? [{ ...idAndTime, type: "user", text: `!${command}`, via: "shell" }] : [];
    }
    case "assistant.message": {
      if (typeof data.content !== "string") return undefined;
      // A response is split where the model reasons, and only its last part has the tool calls.
      const turnContinues = asList(data.toolRequests).length > 0 ||
        Number(data.chunkIndex) < Number(data.chunkCount) - 1;
      return [{
        ...idAndTime,
        type: "agent",
        text: data.content,
        interim: turnContinues || undefined,
      }];
    }
    // In autopilot mode, the agent's final answer is the summary that it passes to a tool.
    case "session.task_complete":
      return data.success === false
        ? []
        : [{ ...idAndTime, type: "agent", text: asText(data.summary) }];
    case "abort":
    case "session.error":
      return [{ ...idAndTime, type: "turn-end", interrupted: true }];
    case "tool.execution_start": {
      const call = toolCall(data.toolCallId, data.toolName, data.arguments);
      if (call.name === "sql") call.todos = todosInSql(asText(asFields(data.arguments).query));
      recordCopilotCall(state, data, !!call.command);
      return [{ ...idAndTime, type: "tool", ...call }];
    }
    case "tool.execution_complete":
      return readCopilotResult(state, data).map(turnOf);
    case "system.notification":
      return readCopilotNotice(state, data).map(turnOf);
    case "session.compaction_complete":
      return [{ ...idAndTime, type: "summary", text: asText(data.summaryContent) }];
    case "session.title_changed":
      return titleTurns(data.title);
    case "session.snapshot_rewind":
      return [{ ...idAndTime, type: "undo", to: firstText(data.upToEventId) }];
    default:
      return IGNORED_EVENTS.test(asText(record.type)) ? [] : undefined;
  }
}

/** Reads the title that the host keeps in a file beside the transcript. */
function readTitleFile(path: string): Turn[] {
  const text = attempt(() => readSlice(`${dirname(path)}/workspace.yaml`, 0, 8192)) ?? "";
  // Skip a multi-line YAML value: a name of several lines only repeats the first prompt.
  const valueOf = (key: string): string | undefined =>
    new RegExp(`^${key}: (["']?)([^|>].*?)\\1\\r?$`, "m").exec(text)?.[2];
  const by = valueOf("user_named") === "true" ? "person" : undefined;
  return titleTurns(valueOf("name") ?? valueOf("summary"), by);
}

export const transcripts: Transcripts = {
  form: "lines",
  find: (env) => filesIn(`${copilotHome(env)}/session-state`, /\/events\.jsonl$/),
  readSideFiles: readTitleFile,
  read: readCopilotRecord,
};
