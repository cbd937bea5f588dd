/** pi's records, which OpenClaw writes too. */
import { ownWords } from "../../text/messages/own_words.ts";
import { attempt } from "../../system/errors.ts";
import { readSlice, statOf } from "../../system/files.ts";
import {
  asFields,
  asList,
  asText,
  asTexts,
  type Fields,
  firstText,
  parseJson,
} from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { type IdAndTime, textOf } from "../shared/transcripts/blocks.ts";
import {
  cancelledCall,
  ranCommand,
  toolResult,
  UNFINISHED,
} from "../shared/transcripts/results.ts";
import type { Reading } from "../shared/transcripts/source.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import type { ToolResult, Turn } from "../shared/transcripts/turns.ts";

/** Roles for what pi or an extension has put into the conversation. */
const ADDED = /^(?:system|custom|hookMessage|branchSummary|compactionSummary)$/;
/** The entries that hold nothing that was said. A branch's summary tells of what was undone. */
const BOOKKEEPING =
  /^(?:(?:model|thinking_level)_change|usage|context_edit|branch_summary|custom(?:_message)?|label|reset|leaf)$/;
const SHELLS = /^(?:bash|powershell)$/;
/** The last line of a command's output, if the command has not come to its own end. */
const CUT_OFF = /^Command (?:timed out after|terminated without an exit code)/;
const ABORTED = /^(?:Command|Operation) aborted$/;
const NOT_RUN =
  /^(?:Validation failed for tool|Tool execution was blocked|Tool call "[^"]*" was not executed|Skipped due to queued)/;
/** Stands for the parent of the first record. */
const ROOT = "root";
const SKILL = /^<skill name="([^"]+)" location="[^"]+">\n/;

/** A prompt without the files that `@path` has put before it. */
function withoutFiles(prompt: string): string {
  let rest = prompt;
  while (rest.startsWith('<file name="') && rest.includes("</file>\n")) {
    rest = rest.slice(rest.indexOf("</file>\n") + "</file>\n".length);
  }
  return rest;
}

/** What the person typed. `/skill:name words` is stored as the skill's text and then the words. */
export function piPrompt(content: unknown, idAndTime: IdAndTime = {}): Turn[] {
  const prompt = withoutFiles(textOf(content));
  const skill = SKILL.exec(prompt)?.[1];
  const text = ownWords(skill ? prompt.replace(/^[^]*?\n<\/skill>(?:\n\n|$)/, "") : prompt);
  if (text) return [{ ...idAndTime, type: "user", text, via: skill ? "command" : undefined }];
  return skill ? [{ ...idAndTime, type: "skill", text: skill }] : [];
}

function answer(content: unknown, idAndTime: IdAndTime): Turn[] {
  const text = textOf(content);
  const calls = asList(content).map(asFields).filter(({ type }) => type === "toolCall")
    .map((block): Turn => ({
      ...idAndTime,
      type: "tool",
      ...toolCall(block.id, block.name, block.arguments),
    }));
  return text ? [{ ...idAndTime, type: "agent", text }, ...calls] : calls;
}

/** pi flags every command that does not exit with 0. */
function readResult(call: unknown, tool: unknown, failed: boolean, output: string): ToolResult {
  const last = output.slice(output.trimEnd().lastIndexOf("\n") + 1).trim();
  if (failed && (ABORTED.test(last) || NOT_RUN.test(output))) return cancelledCall(call);
  if (!SHELLS.test(asText(tool))) return toolResult(call, !failed, output);
  const unfinished = failed && CUT_OFF.test(last);
  return ranCommand(call, output, { failed, endedWell: !failed, unfinished });
}

/** The calls that a script made. They are recorded with the script's result, and without output. */
function nestedTurns(nestedCalls: unknown, idAndTime: IdAndTime): Turn[] {
  return asList(asFields(nestedCalls).calls).map(asFields).flatMap((nested): Turn[] => {
    const { id, name, status, error } = nested;
    const result = status === "ok" || status === "error"
      ? readResult(id, name, status === "error", asText(error))
      : ranCommand(id, "", UNFINISHED);
    return [
      { ...idAndTime, type: "tool", ...toolCall(id, name, nested.arguments) },
      { ...idAndTime, type: "result", ...result },
    ];
  });
}

export function readPiMessage(message: Fields, idAndTime: IdAndTime): Reading {
  const { role, content } = message;
  if (role === "user") return piPrompt(content, idAndTime);
  if (role === "assistant") {
    const isCutOff = message.stopReason === "aborted" || message.stopReason === "error";
    const end: Turn[] = isCutOff ? [{ ...idAndTime, type: "turn-end", interrupted: true }] : [];
    return [...answer(content, idAndTime), ...end];
  }
  if (role === "toolResult") {
    const result = readResult(
      message.toolCallId,
      message.toolName,
      !!message.isError,
      textOf(content),
    );
    return [
      ...nestedTurns(message.nestedCalls, idAndTime),
      { ...idAndTime, type: "result", ...result },
    ];
  }
  if (role !== "bashExecution") return ADDED.test(asText(role)) ? [] : undefined;
  // The person's own `!command`. With `!!` they chose to keep it from the model.
  const text = `!${asText(message.command)}`;
  return message.excludeFromContext ? [] : [{ ...idAndTime, type: "user", text, via: "shell" }];
}

/** A session can be forked into another folder, and only its parent's header names the first. */
function folderOfParent({ parentSession }: Fields): string | undefined {
  const path = asText(parentSession);
  const header = statOf(path)?.isFile && attempt(() => readSlice(path, 0, 8192))?.split("\n")[0];
  return firstText(asFields(parseJson(header || "")).cwd);
}

export function readPiRecord(record: Fields): Reading {
  const idAndTime = { id: firstText(record.id), at: parseTime(record.timestamp) };
  switch (record.type) {
    case "session": {
      const [from, until] = [folderOfParent(record), idAndTime.at];
      const copied = from && until ? { cwd: from, until } : undefined;
      return [{ type: "about", session: idAndTime.id, cwd: firstText(record.cwd), copied }];
    }
    case "message":
      return readPiMessage(asFields(record.message), idAndTime);
    case "session_info":
      // The subagents extension marks its sessions by their names alone.
      return /^subagent-\S+$/.test(asText(record.name))
        ? [{ type: "about", background: true }]
        : [{ ...idAndTime, type: "title", text: asText(record.name), by: "person" }];
    case "compaction": {
      const text = asText(record.summary).replace(/\n\n<(?:read|modified)-files>\n[^]*$/, "");
      return [{ ...idAndTime, type: "summary", text }, { type: "compacted" }];
    }
    default:
      return BOOKKEEPING.test(asText(record.type)) ? [] : undefined;
  }
}

/**
 * A record of pi's own log, which is a tree: `/tree` goes back, and the next record names an older
 * one as its parent. `state.leads` has, for each prompt, its id and the records that led up to it.
 */
export function readPiTree(record: Fields, state: Fields): Reading {
  const reading = readPiRecord(record);
  if (!("parentId" in record)) return reading;
  // An entry of an unknown kind has its place in the tree too.
  const turns = reading ?? [];
  const [id, parent] = [asText(record.id), asText(record.parentId)];
  const leads = asList(state.leads).map(asTexts);
  const isBranch = state.last !== undefined && state.last !== parent;
  const from = isBranch ? leads.findIndex((lead) => lead.includes(parent || ROOT, 1)) : -1;
  const [to, ...ledUp] = from < 0 ? [] : leads.splice(from)[0] ?? [];
  const lead = to ? ledUp : isBranch ? [parent] : asTexts(state.lead ?? [ROOT]);
  if (turns.some(({ type }) => type === "user")) leads.push([id, ...lead]);
  const isSpoken = turns.some(({ type }) => /^(?:user|agent|tool|result)$/.test(type));
  state.lead = isSpoken ? [id] : [...lead.slice(0, 8), id];
  Object.assign(state, { last: id, leads: leads.slice(-50) });
  return to ? [{ at: parseTime(record.timestamp), type: "undo", to }, ...turns] : reading;
}
