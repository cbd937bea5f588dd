/** pi's records, which OpenClaw writes too. */
import { ownWords } from "../../conversation/own_words.ts";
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
import { type IdAndTime, textOf } from "./blocks.ts";
import { toolResult } from "./results.ts";
import type { Reading } from "./source.ts";
import { toolCall } from "./tools.ts";
import type { Turn } from "./turns.ts";

/** Roles for what pi or an extension has put into the conversation. */
const ADDED = /^(?:system|custom|hookMessage|branchSummary|compactionSummary)$/;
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

export function readPiMessage(message: Fields, idAndTime: IdAndTime): Reading {
  const { role, content } = message;
  if (role === "user") return piPrompt(content, idAndTime);
  if (role === "assistant") {
    const isCutOff = message.stopReason === "aborted" || message.stopReason === "error";
    const end: Turn[] = isCutOff ? [{ ...idAndTime, type: "turn-end", interrupted: true }] : [];
    return [...answer(content, idAndTime), ...end];
  }
  if (role === "toolResult") {
    // OpenClaw calls a command that failed no error.
    const ok = !message.isError && !asFields(message.details).exitCode;
    const output = textOf(content);
    const result = toolResult(message.toolCallId, ok, output);
    const cancelled = result.cancelled || (!ok && /^(?:Command|Operation) aborted$/m.test(output));
    return [{ ...idAndTime, type: "result", ...result, cancelled }];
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
      // Every entry has its place in the tree. Only those above hold anything that was said.
      return typeof record.type === "string" && "parentId" in record ? [] : undefined;
  }
}

/**
 * A record of pi's own log, which is a tree: `/tree` goes back, and the next record names an older
 * one as its parent. `state.leads` has, for each prompt, its id and the records that led up to it.
 */
export function readPiTree(record: Fields, state: Fields): Reading {
  const turns = readPiRecord(record);
  if (!turns || !("parentId" in record)) return turns;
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
  return to ? [{ at: parseTime(record.timestamp), type: "undo", to }, ...turns] : turns;
}
