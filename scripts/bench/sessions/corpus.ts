/**
 * Loads a corpus of real Claude Code and Codex sessions. It does not use the product's transcript
 * readers, so that the benchmark's ground truth cannot share the product's bugs.
 */
import { gunzipSync } from "fflate";
import { walkFiles } from "../../../src/system/files.ts";
import { asFields, asList, asText, type Fields, parseJson } from "../../../src/system/json.ts";
import { decode } from "../../../src/system/text.ts";
import { HOST_GENERATED, queuedText, readClaude } from "./claude_steps.ts";
import { readCodex } from "./codex_steps.ts";
import {
  contentText,
  type Outcome,
  outcomeOf,
  type ParsedTranscript,
  withoutWrappers,
} from "./steps.ts";

/** One shell command that the agent ran. */
export interface CommandRun {
  command: string;
  output: string;
  /** Whether the host marked the result as an error. */
  isMarkedError: boolean;
  /** How the command ended. For a background command, the host reports this later. */
  outcome: Outcome;
  /** Whether a file was edited since the previous command. */
  isAfterEdit: boolean;
}

export interface Session extends ParsedTranscript {
  project: string;
  /** The transcript's file name, without its extension. */
  name: string;
  host: "claude" | "codex";
  /** The host's id for the session. */
  id: string;
  /**
   * Whether another agent started the session, with no user input. Such a session has no handoff.
   */
  isSubagent: boolean;
  /** The whole transcript. */
  text: string;
  cwd: string;
  branch: string;
  startMs: number;
  endMs: number;
  /** The user's prompts and slash-command arguments, in order. */
  requests: string[];
  /**
   * User text outside ordinary prompts: slash-command arguments, queued messages, refusal reasons.
   */
  asides: string[];
  /** The session's titles, and the headings of its plans. */
  titles: string[];
  runs: CommandRun[];
}

/** Adds a user record's text to the session's `requests`, `asides` and `titles`. */
function addUserText(session: Session, record: Fields, content: unknown): void {
  if (record.isMeta || record.isCompactSummary) return;
  const text = contentText(content);
  const commandArgs = /<command-args>([^]*)<\/command-args>/.exec(text)?.[1]?.trim();
  const request = commandArgs ?? withoutWrappers(text);
  if (commandArgs) session.asides.push(commandArgs);
  if (request && !HOST_GENERATED.test(request)) session.requests.push(request);
  const heading = /^Implement the following plan:\s*# (?:Plan: )?(.+)/.exec(request)?.[1];
  if (heading) session.titles.push(heading);
}

/**
 * Fills in a Codex session's metadata. Its lists (`requests`, `runs` and so on) stay empty, because
 * only capture, cuts and brief sizes are scored for Codex.
 */
function addCodexMetadata(session: Session, records: Fields[]): void {
  const { id, cwd, git, source, thread_source = "user" } = asFields(records[0]?.payload);
  const times = records.map(({ timestamp }) => Date.parse(asText(timestamp)) || 0);
  session.isSubagent = typeof source !== "string" ||
    (thread_source !== "user" && !session.steps.some(({ kind }) => kind === "user"));
  const branch = asText(asFields(git).branch) || "main";
  Object.assign(session, { id, cwd, branch, startMs: times[0], endMs: times.at(-1) });
}

function readSession(project: string, path: string): Session {
  const bytes = Deno.readFileSync(path);
  const text = decode(path.endsWith(".gz") ? gunzipSync(bytes) : bytes);
  const name = path.replace(/.*\/|\.jsonl.*/g, "");
  const emptyLists = { requests: [], asides: [], titles: [], runs: [] };
  const records = text.split("\n").map(parseJson).map(asFields);
  const host = records[0]?.type === "session_meta" ? "codex" : "claude";
  const session: Session = {
    project,
    name,
    host,
    id: name,
    isSubagent: false,
    ...(host === "codex" ? readCodex : readClaude)(records),
    text,
    cwd: "",
    branch: "main",
    startMs: 0,
    endMs: 0,
    ...emptyLists,
  };
  if (host === "codex") {
    addCodexMetadata(session, records.filter(({ timestamp }) => timestamp));
    return session;
  }
  const calls = new Map<unknown, Fields>();
  const outcomes = new Map(session.steps.map((step) => [step.id, outcomeOf(step)]));
  let isAfterEdit = false;
  for (const record of records) {
    const timeMs = Date.parse(asText(record.timestamp)) || 0;
    session.startMs ||= timeMs;
    if (record.message) session.endMs = Math.max(session.endMs, timeMs);
    session.cwd ||= asText(record.cwd);
    if (record.gitBranch && record.gitBranch !== "HEAD") session.branch = asText(record.gitBranch);
    session.titles.push(...[record.aiTitle, record.customTitle].map(asText).filter(Boolean));
    const queued = withoutWrappers(queuedText(record));
    if (/^[^</]/.test(queued) && !HOST_GENERATED.test(queued)) session.asides.push(queued);
    const { content } = asFields(record.message);
    if (record.type === "user") addUserText(session, record, content);
    for (const block of asList(content).map(asFields)) {
      if (block.type === "tool_use") calls.set(block.id, block);
      if (block.type !== "tool_result") continue;
      const { name: tool, input } = calls.get(block.tool_use_id) ?? {};
      const { command, plan } = asFields(input);
      const output = contentText(block.content);
      const refusalReason = !!block.is_error &&
        /the user said:\n(?!The user)(.+)/.exec(output)?.[1];
      const heading = !block.is_error && /^# (?:Plan: )?(.+)/.exec(asText(plan))?.[1];
      if (refusalReason) session.asides.push(refusalReason);
      if (heading) session.titles.push(heading);
      if (/Edit|^Write/.test(asText(tool))) isAfterEdit = true;
      if (tool !== "Bash") continue;
      const outcome = outcomes.get(asText(block.tool_use_id)) ?? "unfinished";
      const isMarkedError = !!block.is_error;
      session.runs.push({
        command: asText(command),
        output,
        isMarkedError,
        outcome,
        isAfterEdit,
      });
      isAfterEdit = false;
    }
  }
  return session;
}

/**
 * Reads the `.jsonl` and `.jsonl.gz` transcripts below `folder`, grouped by project. A project is
 * the name of the folder that contains the transcript.
 */
export function readCorpus(folder: string): Map<string, Session[]> {
  const projects = new Map<string, Session[]>();
  for (
    const path of [...walkFiles(folder)].filter((path) => /\.jsonl(?:\.gz)?$/.test(path)).sort()
  ) {
    const project = path.split("/").at(-2) ?? "";
    const session = readSession(project, path);
    if (session.startMs) projects.set(project, [...projects.get(project) ?? [], session]);
  }
  return projects;
}
