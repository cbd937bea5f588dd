/** A Codex rollout as plain steps, read without any of the product's code. */
import {
  asFields,
  asList,
  asText,
  asTexts,
  type Fields,
  parseJson,
} from "../../../src/system/json.ts";
import { type ScriptRun, scriptsOf } from "./codex_scripts.ts";
import type { Answer } from "./script_sandbox.ts";
import { outcomeOfCode, type Reading, type Step, textOf, withoutWrappers } from "./steps.ts";

const SHELL_TOOL = /^(?:exec_command|shell_command|shell|local_shell)$/;

/** Older tools, and Codex's own events, give a command as a shell's arguments. */
function commandLine(command: unknown): string {
  const words = asTexts(command);
  return asText(command) || (/^-(?:l?c|Command)$/.test(words.at(-2) ?? "") && words.at(-1)) ||
    words.join(" ");
}

const patchedIn = (patch: string): string[] =>
  [...patch.matchAll(/^\*\*\* (?:Add|Update|Delete) File: (.+)/gm)].map(([, path = ""]) => path);

/** A patch may name a file from the working folder, and events name it in full. */
const isAmong = (path: string, fullPaths: string[] = []): boolean =>
  fullPaths.some((full) => full === path || full.endsWith(`/${path.replace(/^(?:\.\.?\/)+/, "")}`));

function callStep(tool: string, input: unknown, line: number, id?: string): Step {
  const { cmd, command = cmd, workdir, input: patch = input } = asFields(input);
  const run = SHELL_TOOL.test(tool) ? commandLine(command) : "";
  const isPatch = tool === "apply_patch" || run.startsWith("apply_patch");
  const edits = isPatch ? patchedIn(run || asText(patch)) : undefined;
  return {
    line,
    kind: "call",
    id,
    text: `${tool} ${edits?.join(", ") ?? run}`,
    command: (!isPatch && run) || undefined,
    folder: asText(workdir) || undefined,
    edits,
  };
}

/** Only the heading is read: the command's own output may quote another's. */
function answerIn(output: string): Answer | undefined {
  const heading = output.split("\nOutput:", 1)[0] ?? "";
  const code = /^(?:Exit code:|Process exited with code) (-?\d+)/m.exec(heading)?.[1] ??
    asFields(asFields(parseJson(output)).metadata).exit_code;
  const session = /^Process running with session ID (\d+)/m.exec(heading)?.[1];
  if (code !== undefined) return { exit_code: Number(code) };
  return session ? { session_id: Number(session) } : undefined;
}

/** The lines that a fork copied from its parent: ids begin with the time, so those turns' are lower. */
function copiedLines(payloads: Fields[]): number {
  const { id, forked_from_id } = payloads[0] ?? {};
  if (!forked_from_id || payloads[1]?.id === undefined || payloads[1].type) return 0;
  const own = payloads.findIndex(({ type, turn_id }) =>
    type === "task_started" && asText(turn_id).slice(0, 13) >= asText(id).slice(0, 13)
  );
  return own < 0 ? payloads.length : own;
}

/** The person's part of a message. An editor puts what is attached before a heading. */
const typedIn = (message: string): string =>
  withoutWrappers(message.replace(/^[^]*\n## My request for Codex:/, ""));

export function readCodex(records: Fields[]): Reading {
  const payloads = records.map(({ payload }) => asFields(payload));
  const scripts = scriptsOf(payloads);
  const copied = copiedLines(payloads);
  // Nobody can type in the thread of a reviewer or of a spawned agent.
  const hasPerson = !asFields(payloads[0]?.source).subagent;
  const steps: Step[] = [];
  const otherWords: string[] = [];
  const calls = new Map<unknown, { step: Step; tool: string; input: unknown }>();
  const running = new Map<number, Step>();
  /** The calls that scripts made, until an event of Codex's own reports on them. */
  const unreported = new Set<Step>();

  /** A poll's answer is about the command that it polls. */
  function takeAnswer(call: Step, input: unknown, answer: Answer, line: number): void {
    const step = running.get(Number(asFields(input).session_id)) ?? call;
    if (answer.session_id !== undefined) running.set(answer.session_id, step);
    else if (step.ending?.outcome !== "passed" && step.ending?.outcome !== "failed") {
      step.ending = { outcome: outcomeOfCode(answer.exit_code), line };
    }
  }

  function takeScript({ calls, end, hasFailed }: ScriptRun, line: number): void {
    if (calls.length === 0) steps.push({ line, kind: "call", text: "exec" });
    for (const { tool, input, answer } of calls) {
      const step = callStep(tool, input, line);
      steps.push(step);
      unreported.add(step);
      if (end === undefined) continue;
      if (answer) takeAnswer(step, input, answer, end);
      else step.ending = { outcome: step.command || hasFailed ? "untold" : "passed", line: end };
    }
  }

  function takeOutput({ call_id, output }: Fields, line: number): void {
    steps.push({ line, kind: "result", text: "" });
    const call = calls.get(call_id);
    if (!call) return;
    const { step, tool, input } = call;
    const text = textOf(output);
    const answer = answerIn(text);
    if (answer?.exit_code === 124 && text.includes("\nOutput:\ncommand timed out")) {
      step.ending = { outcome: "unfinished", line };
    } else if (answer) takeAnswer(step, input, answer, line);
    else if (step.command || step.edits) {
      step.ending ??= { outcome: step.edits && /^Success/.test(text) ? "passed" : "failed", line };
    }
    if (tool !== "request_user_input") return;
    for (const given of Object.values(asFields(asFields(parseJson(text)).answers))) {
      otherWords.push(asTexts(asFields(given).answers).join(", "));
    }
  }

  /** The call that one of Codex's events is about. An event from a script has an id of its own. */
  function reportedOn(event: Fields, like: Step): Step {
    const step = calls.get(event.call_id ?? event.id)?.step ??
      [...unreported].find(({ command, edits }) =>
        like.command ? command === like.command : edits?.some((path) => isAmong(path, like.edits))
      );
    if (step) unreported.delete(step);
    else steps.push(like);
    return step ?? like;
  }

  function takeCommandEnd(event: Fields, line: number): void {
    const like = callStep("shell", event, line);
    if (event.source === "user_shell") otherWords.push(`!${like.command}`);
    else if (event.source !== "unified_exec_interaction") {
      reportedOn(event, like).ending = { outcome: outcomeOfCode(event.exit_code ?? 1), line };
    }
  }

  /** The event names every file, also where the patch's text was cut short. */
  function takePatchEnd(event: Fields, line: number): void {
    const edits = Object.keys(asFields(event.changes));
    const step = reportedOn(event, { line, kind: "call", text: `apply_patch ${edits}`, edits });
    const named = step.edits ?? [];
    step.edits = [...named, ...edits.filter((path) => !named.some((one) => isAmong(one, [path])))];
    const isApplied = event.success ?? event.status === "completed";
    step.ending = { outcome: isApplied ? "passed" : "failed", line };
  }

  function takeBack(turns: number): void {
    const first = steps.filter(({ kind, isVoid }) => kind === "user" && !isVoid).at(-turns);
    for (const step of steps.slice(first ? steps.indexOf(first) : 0)) step.isVoid = true;
  }

  for (const [line, payload] of payloads.entries()) {
    const event = payload.type === "item_completed" ? asFields(payload.item) : payload;
    const say = (kind: Step["kind"], text: string) => text && steps.push({ line, kind, text });
    const message = asText(event.message) || textOf(asList(event.content));
    switch (event.type) {
      case "user_message":
      case "UserMessage":
        if (hasPerson || line < copied) say("user", typedIn(message));
        break;
      case "agent_message":
      case "AgentMessage":
        if (records[line]?.type === "event_msg") say("agent", message);
        break;
      case "Plan":
        say("plan", asText(event.text));
        break;
      case "function_call":
      case "custom_tool_call":
      case "local_shell_call": {
        const [tool, id] = [asText(event.name) || "local_shell", asText(event.call_id)];
        const script = scripts.get(id);
        if (script) takeScript(script, line);
        else {
          const input = event.input ?? event.action ?? parseJson(asText(event.arguments));
          const step = callStep(tool, input, line, id);
          steps.push(step);
          calls.set(id, { step, tool, input });
        }
        break;
      }
      case "function_call_output":
      case "custom_tool_call_output":
        takeOutput(event, line);
        break;
      case "exec_command_end":
      case "CommandExecution":
        takeCommandEnd(event, line);
        break;
      case "patch_apply_end":
      case "FileChange":
        takePatchEnd(event, line);
        break;
      case "thread_rolled_back":
        takeBack(Number(event.num_turns));
    }
  }
  for (const step of steps) if (step.line < copied) step.isVoid = true;
  return { steps, otherWords };
}
