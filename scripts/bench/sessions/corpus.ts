/**
 * A corpus of Claude Code and Codex sessions, read without any of the product's code: what the benchmark
 * takes for the truth must not share the product's mistakes.
 */
import { gunzipSync } from "fflate";
import { walkFiles } from "../../../src/system/files.ts";
import { asFields, asList, asText, type Fields, parseJson } from "../../../src/system/json.ts";
import { decode } from "../../../src/system/text.ts";
import { HOST_MADE, queuedText, readClaude } from "./claude_steps.ts";
import { readCodex } from "./codex_steps.ts";
import { type Outcome, outcomeOf, type Reading, textOf, withoutWrappers } from "./steps.ts";

export interface Run {
  command: string;
  output: string;
  /** Whether the host marked it as an error. */
  flagged: boolean;
  /** How it ended, which for a background command the host says later. */
  outcome: Outcome;
  /** Whether a file was edited since the command before. */
  afterEdit: boolean;
}

export interface Session extends Reading {
  project: string;
  name: string;
  host: "claude" | "codex";
  /** The host's id for it. */
  id: string;
  /** A thread that another agent started, and that nobody typed in. It gives no handoff. */
  isSubagent: boolean;
  text: string;
  cwd: string;
  branch: string;
  start: number;
  end: number;
  /** Plain prompts and a command's arguments, in order. */
  requests: string[];
  /** Words typed as arguments, during a turn or with a refusal. */
  asides: string[];
  /** Titles and plans' headings. */
  titles: string[];
  runs: Run[];
}

function addWords(session: Session, record: Fields, content: unknown): void {
  if (record.isMeta || record.isCompactSummary) return;
  const text = textOf(content);
  const typed = /<command-args>([^]*)<\/command-args>/.exec(text)?.[1]?.trim();
  const request = typed ?? withoutWrappers(text);
  if (typed) session.asides.push(typed);
  if (request && !HOST_MADE.test(request)) session.requests.push(request);
  const heading = /^Implement the following plan:\s*# (?:Plan: )?(.+)/.exec(request)?.[1];
  if (heading) session.titles.push(heading);
}

/** Only capture, cuts and sizes are scored on Codex's sessions. */
function addRollout(session: Session, records: Fields[]): void {
  const { id, cwd, git, source, thread_source = "user" } = asFields(records[0]?.payload);
  const times = records.map(({ timestamp }) => Date.parse(asText(timestamp)) || 0);
  session.isSubagent = typeof source !== "string" ||
    (thread_source !== "user" && !session.steps.some(({ kind }) => kind === "user"));
  const branch = asText(asFields(git).branch) || "main";
  Object.assign(session, { id, cwd, branch, start: times[0], end: times.at(-1) });
}

function readSession(project: string, path: string): Session {
  const bytes = Deno.readFileSync(path);
  const text = decode(path.endsWith(".gz") ? gunzipSync(bytes) : bytes);
  const name = path.replace(/.*\/|\.jsonl.*/g, "");
  const lists = { requests: [], asides: [], titles: [], runs: [] };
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
    start: 0,
    end: 0,
    ...lists,
  };
  if (host === "codex") {
    addRollout(session, records.filter(({ timestamp }) => timestamp));
    return session;
  }
  const calls = new Map<unknown, Fields>();
  const outcomes = new Map(session.steps.map((step) => [step.id, outcomeOf(step)]));
  let afterEdit = false;
  for (const record of records) {
    const at = Date.parse(asText(record.timestamp)) || 0;
    session.start ||= at;
    if (record.message) session.end = Math.max(session.end, at);
    session.cwd ||= asText(record.cwd);
    if (record.gitBranch && record.gitBranch !== "HEAD") session.branch = asText(record.gitBranch);
    session.titles.push(...[record.aiTitle, record.customTitle].map(asText).filter(Boolean));
    const queued = withoutWrappers(queuedText(record));
    if (/^[^</]/.test(queued) && !HOST_MADE.test(queued)) session.asides.push(queued);
    const { content } = asFields(record.message);
    if (record.type === "user") addWords(session, record, content);
    for (const block of asList(content).map(asFields)) {
      if (block.type === "tool_use") calls.set(block.id, block);
      if (block.type !== "tool_result") continue;
      const { name: tool, input } = calls.get(block.tool_use_id) ?? {};
      const { command, plan } = asFields(input);
      const output = textOf(block.content);
      const said = !!block.is_error && /the user said:\n(?!The user)(.+)/.exec(output)?.[1];
      const heading = !block.is_error && /^# (?:Plan: )?(.+)/.exec(asText(plan))?.[1];
      if (said) session.asides.push(said);
      if (heading) session.titles.push(heading);
      if (/Edit|^Write/.test(asText(tool))) afterEdit = true;
      if (tool !== "Bash") continue;
      const outcome = outcomes.get(asText(block.tool_use_id)) ?? "unfinished";
      const flagged = !!block.is_error;
      session.runs.push({ command: asText(command), output, flagged, outcome, afterEdit });
      afterEdit = false;
    }
  }
  return session;
}

/** The sessions in each subfolder, as `.jsonl` or `.jsonl.gz`, by the subfolder's name. */
export function readCorpus(folder: string): Map<string, Session[]> {
  const projects = new Map<string, Session[]>();
  for (
    const path of [...walkFiles(folder)].filter((path) => /\.jsonl(?:\.gz)?$/.test(path)).sort()
  ) {
    const project = path.split("/").at(-2) ?? "";
    const session = readSession(project, path);
    if (session.start) projects.set(project, [...projects.get(project) ?? [], session]);
  }
  return projects;
}
