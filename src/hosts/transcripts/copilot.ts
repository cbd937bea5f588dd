/** The event log of Copilot CLI, which VS Code's own agent writes too. */
import { asFields, asText, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { todosInSql } from "./copilot_todos.ts";
import { ranCommand, toolResult } from "./results.ts";
import type { Reading } from "./source.ts";
import { toolCall } from "./tools.ts";
import { promptTurns, titleTurns, type ToolResult } from "./turns.ts";

const BOOKKEEPING =
  /^(?:(?:hook|system|model|session|tool|permission|subagent|skill)\.|assistant\.(?:turn|reason|usage|intent)|abort$)/;

function readResult({ toolCallId, success, result, error, shellExecution }: Fields): ToolResult {
  const { content, detailedContent } = asFields(result);
  const { message = error, code } = asFields(error);
  // A hook's context follows the text.
  const output = (firstText(content, detailedContent, message) ?? "")
    .replace(/\n\nTool "[^"\n]+" \w+\. Additional guidance[^]*/, "");
  const told = shellExecution || /exit code \d+>\s*$/.test(output.slice(-80))
    ? ranCommand(toolCallId, output, { code: asFields(shellExecution).exitCode, failed: !success })
    : toolResult(toolCallId, !!success, output);
  return code === "rejected" || code === "denied" ? { ...told, cancelled: true } : told;
}

/** It names a repository as `owner/name`, or for Azure DevOps as `organisation/project/name`. */
function remoteOf({ repository, repositoryHost, hostType }: Fields): string | undefined {
  const name = firstText(repository);
  if (!name) return undefined;
  return hostType === "ado"
    ? `https://dev.azure.com/${name.replace(/\/(?=[^/]*$)/, "/_git/")}`
    : `https://${firstText(repositoryHost) ?? "github.com"}/${name}`;
}

export function readCopilotRecord(record: Fields): Reading {
  const data = asFields(record.data);
  const idAndTime = { id: firstText(record.id), at: parseTime(record.timestamp) };
  if (record.agentId || data.parentToolCallId) return [];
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
    case "assistant.message":
      return typeof data.content === "string"
        ? [{ ...idAndTime, type: "agent", text: data.content }]
        : undefined;
    case "tool.execution_start": {
      const call = toolCall(data.toolCallId, data.toolName, data.arguments);
      if (call.name === "sql") call.todos = todosInSql(asText(asFields(data.arguments).query));
      return [{ ...idAndTime, type: "tool", ...call }];
    }
    case "tool.execution_complete":
      return [{ ...idAndTime, type: "result", ...readResult(data) }];
    case "session.compaction_complete":
      return [{ ...idAndTime, type: "summary", text: asText(data.summaryContent) }];
    case "session.title_changed":
      return titleTurns(data.title);
    case "session.snapshot_rewind":
      return [{ ...idAndTime, type: "undo", to: firstText(data.upToEventId) }];
    default:
      return BOOKKEEPING.test(asText(record.type)) ? [] : undefined;
  }
}
