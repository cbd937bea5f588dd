/** Parses a Codex rollout (transcript) into steps, independently of the product's reader. */
import {
  asFields,
  asList,
  asText,
  asTexts,
  type Fields,
  parseJson,
} from "../../../src/system/json.ts";
import { findScriptRuns, type ScriptRun } from "./codex_scripts.ts";
import type { ShellResult } from "./script_sandbox.ts";
import {
  contentText,
  outcomeOfCode,
  type ParsedTranscript,
  type Step,
  withoutWrappers,
} from "./steps.ts";

const SHELL_TOOL = /^(?:exec_command|shell_command|shell|local_shell)$/;

/**
 * Returns a command as one line. Older tools and Codex's events give an argument list instead, such
 * as `["bash", "-lc", "npm test"]`.
 */
function commandLine(command: unknown): string {
  const words = asTexts(command);
  return asText(command) || (/^-(?:l?c|Command)$/.test(words.at(-2) ?? "") && words.at(-1)) ||
    words.join(" ");
}

const patchedFiles = (patch: string): string[] =>
  [...patch.matchAll(/^\*\*\* (?:Add|Update|Delete) File: (.+)/gm)].map(([, path = ""]) => path);

/**
 * Returns whether `path` is one of `fullPaths`. A patch may use a relative path, whereas events use
 * absolute paths.
 */
const isAmong = (path: string, fullPaths: string[] = []): boolean =>
  fullPaths.some((full) => full === path || full.endsWith(`/${path.replace(/^(?:\.\.?\/)+/, "")}`));

function callStep(tool: string, input: unknown, line: number, id?: string): Step {
  const { cmd, command = cmd, workdir, input: patch = input } = asFields(input);
  const shellLine = SHELL_TOOL.test(tool) ? commandLine(command) : "";
  const isPatch = tool === "apply_patch" || shellLine.startsWith("apply_patch");
  const editedPaths = isPatch ? patchedFiles(shellLine || asText(patch)) : undefined;
  return {
    line,
    kind: "call",
    id,
    text: `${tool} ${editedPaths?.join(", ") ?? shellLine}`,
    command: (!isPatch && shellLine) || undefined,
    folder: asText(workdir) || undefined,
    editedPaths,
  };
}

/**
 * Parses the exit code, or the id for polling, from a shell tool's output. Reads only the header,
 * because the command's output may quote the header of another command.
 */
function parseShellResult(output: string): ShellResult | undefined {
  const heading = output.split("\nOutput:", 1)[0] ?? "";
  const code = /^(?:Exit code:|Process exited with code) (-?\d+)/m.exec(heading)?.[1] ??
    asFields(asFields(parseJson(output)).metadata).exit_code;
  const session = /^Process running with session ID (\d+)/m.exec(heading)?.[1];
  if (code !== undefined) return { exit_code: Number(code) };
  return session ? { session_id: Number(session) } : undefined;
}

/**
 * Returns how many leading lines a forked session copied from its parent. Ids begin with a
 * timestamp, so the copied turns have lower ids than the fork's session id.
 */
function countCopiedLines(payloads: Fields[]): number {
  const { id, forked_from_id } = payloads[0] ?? {};
  if (!forked_from_id || payloads[1]?.id === undefined || payloads[1].type) return 0;
  const firstOwnLine = payloads.findIndex(({ type, turn_id }) =>
    type === "task_started" && asText(turn_id).slice(0, 13) >= asText(id).slice(0, 13)
  );
  return firstOwnLine < 0 ? payloads.length : firstOwnLine;
}

/**
 * Returns the part of a message that the user typed. Editors put attachments first, and then the
 * heading "My request for Codex".
 */
const typedText = (message: string): string =>
  withoutWrappers(message.replace(/^[^]*\n## My request for Codex:/, ""));

export function readCodex(records: Fields[]): ParsedTranscript {
  const payloads = records.map(({ payload }) => asFields(payload));
  const scripts = findScriptRuns(payloads);
  const copiedLineCount = countCopiedLines(payloads);
  // The user cannot type in the thread of a reviewer or of a spawned agent.
  const hasUser = !asFields(payloads[0]?.source).subagent;
  const steps: Step[] = [];
  const otherUserInput: string[] = [];
  const calls = new Map<unknown, { step: Step; tool: string; input: unknown }>();
  // Commands that are still running, by the id with which they are polled.
  const running = new Map<number, Step>();
  /** Calls made by scripts that have not yet been matched with one of Codex's events. */
  const unreported = new Set<Step>();

  /**
   * Applies a shell result to its call. The result of a poll applies to the command being polled.
   */
  function applyShellResult(call: Step, input: unknown, result: ShellResult, line: number): void {
    const step = running.get(Number(asFields(input).session_id)) ?? call;
    if (result.session_id !== undefined) running.set(result.session_id, step);
    else if (step.ending?.outcome !== "passed" && step.ending?.outcome !== "failed") {
      step.ending = { outcome: outcomeOfCode(result.exit_code), line };
    }
  }

  function addScriptSteps({ calls, endLine, hasFailed }: ScriptRun, line: number): void {
    if (calls.length === 0) steps.push({ line, kind: "call", text: "exec" });
    for (const { tool, input, result } of calls) {
      const step = callStep(tool, input, line);
      steps.push(step);
      unreported.add(step);
      if (endLine === undefined) continue;
      if (result) applyShellResult(step, input, result, endLine);
      else {
        const outcome = step.command || hasFailed ? "untold" : "passed";
        step.ending = { outcome, line: endLine };
      }
    }
  }

  function recordOutput({ call_id, output }: Fields, line: number): void {
    steps.push({ line, kind: "result", text: "" });
    const call = calls.get(call_id);
    if (!call) return;
    const { step, tool, input } = call;
    const text = contentText(output);
    const result = parseShellResult(text);
    if (result?.exit_code === 124 && text.includes("\nOutput:\ncommand timed out")) {
      step.ending = { outcome: "unfinished", line };
    } else if (result) applyShellResult(step, input, result, line);
    else if (step.command || step.editedPaths) {
      step.ending ??= {
        outcome: step.editedPaths && /^Success/.test(text) ? "passed" : "failed",
        line,
      };
    }
    if (tool !== "request_user_input") return;
    for (const userAnswer of Object.values(asFields(asFields(parseJson(text)).answers))) {
      otherUserInput.push(asTexts(asFields(userAnswer).answers).join(", "));
    }
  }

  /**
   * Returns the step that a Codex event reports on. An event caused by a script has an unrelated
   * id, so it is matched by command or edited file. If no step matches, adds `eventStep` as a new
   * step.
   */
  function findOrAddStep(event: Fields, eventStep: Step): Step {
    const step = calls.get(event.call_id ?? event.id)?.step ??
      [...unreported].find(({ command, editedPaths }) =>
        eventStep.command
          ? command === eventStep.command
          : editedPaths?.some((path) => isAmong(path, eventStep.editedPaths))
      );
    if (step) unreported.delete(step);
    else steps.push(eventStep);
    return step ?? eventStep;
  }

  function recordCommandEnd(event: Fields, line: number): void {
    const eventStep = callStep("shell", event, line);
    if (event.source === "user_shell") otherUserInput.push(`!${eventStep.command}`);
    else if (event.source !== "unified_exec_interaction") {
      findOrAddStep(event, eventStep).ending = {
        outcome: outcomeOfCode(event.exit_code ?? 1),
        line,
      };
    }
  }

  /**
   * Records a patch's outcome. The event lists every file, even if the patch text was truncated.
   */
  function recordPatchEnd(event: Fields, line: number): void {
    const editedPaths = Object.keys(asFields(event.changes));
    const step = findOrAddStep(event, {
      line,
      kind: "call",
      text: `apply_patch ${editedPaths}`,
      editedPaths,
    });
    const knownPaths = step.editedPaths ?? [];
    step.editedPaths = [
      ...knownPaths,
      ...editedPaths.filter((path) => !knownPaths.some((knownPath) => isAmong(knownPath, [path]))),
    ];
    const isApplied = event.success ?? event.status === "completed";
    step.ending = { outcome: isApplied ? "passed" : "failed", line };
  }

  /** Marks the steps of the last `turns` turns as rolled back. */
  function rollBack(turns: number): void {
    const first = steps.filter(({ kind, isDiscarded }) => kind === "user" && !isDiscarded).at(
      -turns,
    );
    for (const step of steps.slice(first ? steps.indexOf(first) : 0)) step.isDiscarded = true;
  }

  for (const [line, payload] of payloads.entries()) {
    const event = payload.type === "item_completed" ? asFields(payload.item) : payload;
    const addMessage = (kind: Step["kind"], text: string) =>
      text && steps.push({ line, kind, text });
    const message = asText(event.message) || contentText(asList(event.content));
    switch (event.type) {
      case "user_message":
      case "UserMessage":
        if (hasUser || line < copiedLineCount) addMessage("user", typedText(message));
        break;
      case "agent_message":
      case "AgentMessage":
        if (records[line]?.type === "event_msg") addMessage("agent", message);
        break;
      case "Plan":
        addMessage("plan", asText(event.text));
        break;
      case "function_call":
      case "custom_tool_call":
      case "local_shell_call": {
        const [tool, id] = [asText(event.name) || "local_shell", asText(event.call_id)];
        const script = scripts.get(id);
        if (script) addScriptSteps(script, line);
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
        recordOutput(event, line);
        break;
      case "exec_command_end":
      case "CommandExecution":
        recordCommandEnd(event, line);
        break;
      case "patch_apply_end":
      case "FileChange":
        recordPatchEnd(event, line);
        break;
      case "thread_rolled_back":
        rollBack(Number(event.num_turns));
    }
  }
  for (const step of steps) if (step.line < copiedLineCount) step.isDiscarded = true;
  return { steps, otherUserInput };
}
