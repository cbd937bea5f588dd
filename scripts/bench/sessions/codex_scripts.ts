/** Finds the `exec` scripts in a Codex rollout (transcript), and the tool calls that each made. */
import { fileURLToPath } from "node:url";
import { asFields, asText, type Fields, parseJson } from "../../../src/system/json.ts";
import { decode } from "../../../src/system/text.ts";
import type { Script, ScriptCall } from "./script_sandbox.ts";
import { contentText } from "./steps.ts";

export interface ScriptRun extends Script {
  calls: ScriptCall[];
  /** The index of the transcript line with the script's last output. Unset if it never ended. */
  endLine?: number;
  hasFailed?: boolean;
}

const SANDBOX = fileURLToPath(new URL("./script_sandbox.ts", import.meta.url));
const SANDBOX_FLAGS = ["--no-config", "--no-prompt", "--no-remote", "--no-npm", "--no-code-cache"];

/**
 * Runs the scripts in the sandbox, and returns each script's tool calls. Avoids
 * `node:child_process`, which would give the child Deno every permission.
 */
function runInSandbox(scripts: Script[]): ScriptCall[][] {
  if (scripts.length === 0) return [];
  const file = Deno.makeTempFileSync({ prefix: "carryover-" });
  try {
    Deno.writeTextFileSync(file, JSON.stringify(scripts));
    const { success, stdout, stderr } = new Deno.Command(Deno.execPath(), {
      args: ["run", ...SANDBOX_FLAGS, `--allow-read=${file}`, SANDBOX, file],
    }).outputSync();
    if (!success) throw new Error(`A rollout's scripts stopped the sandbox: ${decode(stderr)}`);
    return JSON.parse(decode(stdout));
  } finally {
    Deno.removeSync(file);
  }
}

/**
 * Returns a rollout's scripts, keyed by the id of their `exec` call. A script that is still running
 * when `exec` returns gets a cell id, and its further output arrives in `wait` calls for that cell.
 */
export function findScriptRuns(payloads: Fields[]): Map<unknown, ScriptRun> {
  const scripts = new Map<unknown, ScriptRun>();
  const scriptsByWaitCall = new Map<unknown, ScriptRun | undefined>();
  const scriptsByCell = new Map<string, ScriptRun>();
  for (
    const [line, { name, call_id, input, arguments: argumentsJson, output }] of payloads.entries()
  ) {
    if (name === "exec") scripts.set(call_id, { source: asText(input), printed: "", calls: [] });
    if (name === "wait") {
      scriptsByWaitCall.set(
        call_id,
        scriptsByCell.get(asText(asFields(parseJson(asText(argumentsJson))).cell_id)),
      );
    }
    const script = scripts.get(call_id) ?? scriptsByWaitCall.get(call_id);
    if (!script || output === undefined) continue;
    const text = contentText(output);
    script.printed += `${text.replace(/^Script .*\nWall time .*\nOutput:\n/, "")}\n`;
    const cell = /^Script running with cell ID (\S+)/.exec(text)?.[1];
    if (cell) scriptsByCell.set(cell, script);
    else Object.assign(script, { endLine: line, hasFailed: !text.startsWith("Script completed") });
  }
  const runs = [...scripts.values()];
  const callsByScript = runInSandbox(runs);
  for (const [index, run] of runs.entries()) run.calls = callsByScript[index] ?? [];
  return scripts;
}
