/**
 * Finds out which tools Codex's `exec` scripts called, by running the scripts against stub tools.
 * The scripts are untrusted code, so this program runs with permission only to read its input file.
 * That file has a JSON list of `Script`. The program prints a list of `ScriptCall` for each script.
 */

export interface Script {
  source: string;
  /** Everything that the script printed when it really ran. */
  printed: string;
}

/** A shell tool's result: the exit code, or the id for polling a command that is still running. */
export interface ShellResult {
  exit_code?: number;
  session_id?: number;
}

export interface ScriptCall {
  tool: string;
  input: unknown;
  /** The real result, if the script printed it. */
  result?: ShellResult;
}

const SHELL_TOOL = /^(?:exec_command|shell_command|write_stdin)$/;
/**
 * After this many tool calls and timers, stubs stop responding. This ends endless polling loops.
 */
const MAX_WAITS = 200;
/** A recognisable value for a result field, used to find where a script prints that field. */
const TRACER = 918273645;
const AsyncFunction = (async () => {}).constructor as FunctionConstructor;
/** The values that scripts save with `store`, for the session's later scripts to `load`. */
const storedValues = new Map<unknown, unknown>();

/** Runs a script against stub tools. `resultFor(n)` gives the result of shell call n, from 0. */
async function runWithStubs(
  source: string,
  resultFor: (index: number) => ShellResult | undefined,
): Promise<{ calls: ScriptCall[]; printed: string }> {
  const calls: ScriptCall[] = [];
  const printed: string[] = [];
  let waits = 0;
  const stub = (tool: string) => (input: unknown) => {
    if (++waits > MAX_WAITS) return new Promise(() => {});
    const index = calls.filter(({ tool }) => SHELL_TOOL.test(tool)).length;
    const isShell = SHELL_TOOL.test(tool);
    const result = isShell ? resultFor(index) : undefined;
    calls.push({ tool, input, result });
    const fields = result ?? { exit_code: 0 };
    if (tool === "shell_command") return Promise.resolve(`Exit code: ${fields.exit_code}\n`);
    return Promise.resolve(isShell ? { ...fields, output: "" } : {});
  };
  const text = (value: unknown): void =>
    void printed.push(typeof value === "string" ? value : JSON.stringify(value));
  const globals = {
    tools: new Proxy({}, { get: (_, tool) => stub(String(tool)) }),
    ALL_TOOLS: [],
    text,
    notify: text,
    image() {},
    yield_control() {},
    store: (key: unknown, value: unknown) => void storedValues.set(key, value),
    load: (key: unknown) => storedValues.get(key),
    setTimeout: (then: () => void) => ++waits <= MAX_WAITS && Promise.resolve().then(then),
    console: undefined,
  };
  try {
    // The braces let a script declare a variable with the same name as one of the globals.
    const run = AsyncFunction(...Object.keys(globals), `{\n${source}\n}`);
    // Stubs respond immediately, so a script that is still running when the timer fires is stuck.
    await Promise.race([run(...Object.values(globals)), new Promise((end) => setTimeout(end))]);
  } catch {
    // Calls made before the script threw still count. A script's `exit()` also ends up here.
  }
  return { calls, printed: printed.join("\n") };
}

/**
 * Returns a regular expression for the text that the script prints just before the value of
 * `field`. For a script that prints "exit=0", the expression matches "exit=".
 */
async function labelPattern(source: string, field: keyof ShellResult): Promise<string> {
  const { printed } = await runWithStubs(source, () => ({ [field]: TRACER }));
  const labels = printed.split(String(TRACER)).slice(0, -1).map((before) => {
    const label = /(?:[A-Za-z_]+[^\w\n]{0,4}|^[^\w\n]{0,4})$/.exec(
      before.slice(before.lastIndexOf("\n") + 1).slice(-40),
    )?.[0] ?? "";
    const escaped = label.replace(/[^\w ]/g, "\\$&");
    return /\w/.test(label) ? `\\b${escaped}` : `^${escaped}`;
  });
  return [...new Set(labels)].join("|") || "(?!)";
}

/**
 * Returns a script's tool calls, with the real results where they can be recovered. The results are
 * parsed from the script's real output and fed back through the stubs. They are used only if the
 * script then makes exactly as many shell calls as there are results.
 */
async function recoverCalls({ source, printed }: Script): Promise<ScriptCall[]> {
  const [exitLabel, sessionLabel] = [
    await labelPattern(source, "exit_code"),
    await labelPattern(source, "session_id"),
  ];
  const pattern = new RegExp(`(?:${exitLabel})(-?\\d+)|(?:${sessionLabel})(\\d+)`, "gm");
  const results = [...printed.matchAll(pattern)].map(([, code, id]): ShellResult =>
    code ? { exit_code: Number(code) } : { session_id: Number(id) }
  );
  const { calls } = await runWithStubs(source, (index) => results[index]);
  return calls.filter(({ tool }) => SHELL_TOOL.test(tool)).length === results.length
    ? calls
    : (await runWithStubs(source, () => undefined)).calls;
}

if (import.meta.main) {
  addEventListener("unhandledrejection", (event) => event.preventDefault());
  const callsByScript: ScriptCall[][] = [];
  const scripts: Script[] = JSON.parse(Deno.readTextFileSync(Deno.args[0] ?? ""));
  for (const script of scripts) callsByScript.push(await recoverCalls(script));
  console.log(JSON.stringify(callsByScript));
}
