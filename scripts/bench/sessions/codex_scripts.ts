/** The `exec` scripts of a Codex rollout, with the tool calls that each made. */
import { fileURLToPath } from "node:url";
import { asFields, asText, type Fields, parseJson } from "../../../src/system/json.ts";
import { decode } from "../../../src/system/text.ts";
import type { Script, ScriptCall } from "./script_sandbox.ts";
import { textOf } from "./steps.ts";

export interface ScriptRun extends Script {
  calls: ScriptCall[];
  /** The index of the line with its last output, if it ended. */
  end?: number;
  hasFailed?: boolean;
}

const SANDBOX = fileURLToPath(new URL("./script_sandbox.ts", import.meta.url));
const SANDBOX_FLAGS = ["--no-config", "--no-prompt", "--no-remote", "--no-npm", "--no-code-cache"];

/** Not through `node:child_process`, which gives another Deno every permission. */
function callsIn(scripts: Script[]): ScriptCall[][] {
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

/** By the id of the `exec` call. A script that outlasts its call goes on printing in `wait` calls. */
export function scriptsOf(payloads: Fields[]): Map<unknown, ScriptRun> {
  const scripts = new Map<unknown, ScriptRun>();
  const waits = new Map<unknown, ScriptRun | undefined>();
  const cells = new Map<string, ScriptRun>();
  for (const [line, { name, call_id, input, arguments: given, output }] of payloads.entries()) {
    if (name === "exec") scripts.set(call_id, { source: asText(input), printed: "", calls: [] });
    if (name === "wait") {
      waits.set(call_id, cells.get(asText(asFields(parseJson(asText(given))).cell_id)));
    }
    const script = scripts.get(call_id) ?? waits.get(call_id);
    if (!script || output === undefined) continue;
    const text = textOf(output);
    script.printed += `${text.replace(/^Script .*\nWall time .*\nOutput:\n/, "")}\n`;
    const cell = /^Script running with cell ID (\S+)/.exec(text)?.[1];
    if (cell) cells.set(cell, script);
    else Object.assign(script, { end: line, hasFailed: !text.startsWith("Script completed") });
  }
  const runs = [...scripts.values()];
  const found = callsIn(runs);
  for (const [index, run] of runs.entries()) run.calls = found[index] ?? [];
  return scripts;
}
