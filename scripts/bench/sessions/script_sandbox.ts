/**
 * Learns what Codex's `exec` scripts did, by running them against stub tools. The scripts are other
 * people's code, so this program may do nothing but read the one file that it is given. That holds a
 * list of `Script` as JSON, and the program prints a list of `ScriptCall` for each.
 */

export interface Script {
  source: string;
  /** All that the real run printed. */
  printed: string;
}

/** What a shell tool answers: how the command ended, or the id by which to poll it. */
export interface Answer {
  exit_code?: number;
  session_id?: number;
}

export interface ScriptCall {
  tool: string;
  input: unknown;
  /** The real answer, where the script printed it. */
  answer?: Answer;
}

const SHELL_TOOL = /^(?:exec_command|shell_command|write_stdin)$/;
/** Stalls a loop that waits for something which a stub never gives. */
const MOST_WAITS = 200;
/** A number that shows where a script prints a field of an answer. */
const TRACER = 918273645;
const AsyncFunction = (async () => {}).constructor as FunctionConstructor;
/** What `store` keeps for the session's later scripts. */
const kept = new Map<unknown, unknown>();

/** `answerTo` gets the count of shell calls so far. */
async function play(
  source: string,
  answerTo: (index: number) => Answer | undefined,
): Promise<{ calls: ScriptCall[]; printed: string }> {
  const calls: ScriptCall[] = [];
  const printed: string[] = [];
  let waits = 0;
  const stub = (tool: string) => (input: unknown) => {
    if (++waits > MOST_WAITS) return new Promise(() => {});
    const index = calls.filter(({ tool }) => SHELL_TOOL.test(tool)).length;
    const isShell = SHELL_TOOL.test(tool);
    const answer = isShell ? answerTo(index) : undefined;
    calls.push({ tool, input, answer });
    const fields = answer ?? { exit_code: 0 };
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
    store: (key: unknown, value: unknown) => void kept.set(key, value),
    load: (key: unknown) => kept.get(key),
    setTimeout: (then: () => void) => ++waits <= MOST_WAITS && Promise.resolve().then(then),
    console: undefined,
  };
  try {
    // The block lets a script declare a name that is also a global's.
    const run = AsyncFunction(...Object.keys(globals), `{\n${source}\n}`);
    // Stubs answer at once, so a script that outlasts a timer would wait for ever.
    await Promise.race([run(...Object.values(globals)), new Promise((end) => setTimeout(end))]);
  } catch {
    // The calls that a script made before it threw still count. So ends `exit()`, too.
  }
  return { calls, printed: printed.join("\n") };
}

/** A pattern for the words that the script prints just before a field, whose value follows. */
async function labelOf(source: string, field: keyof Answer): Promise<string> {
  const { printed } = await play(source, () => ({ [field]: TRACER }));
  const labels = printed.split(String(TRACER)).slice(0, -1).map((before) => {
    const label = /(?:[A-Za-z_]+[^\w\n]{0,4}|^[^\w\n]{0,4})$/.exec(
      before.slice(before.lastIndexOf("\n") + 1).slice(-40),
    )?.[0] ?? "";
    const escaped = label.replace(/[^\w ]/g, "\\$&");
    return /\w/.test(label) ? `\\b${escaped}` : `^${escaped}`;
  });
  return [...new Set(labels)].join("|") || "(?!)";
}

/** The printed answers count only if the script, given them, makes just as many shell calls. */
async function callsOf({ source, printed }: Script): Promise<ScriptCall[]> {
  const [exit, session] = [await labelOf(source, "exit_code"), await labelOf(source, "session_id")];
  const pattern = new RegExp(`(?:${exit})(-?\\d+)|(?:${session})(\\d+)`, "gm");
  const answers = [...printed.matchAll(pattern)].map(([, code, id]): Answer =>
    code ? { exit_code: Number(code) } : { session_id: Number(id) }
  );
  const { calls } = await play(source, (index) => answers[index]);
  return calls.filter(({ tool }) => SHELL_TOOL.test(tool)).length === answers.length
    ? calls
    : (await play(source, () => undefined)).calls;
}

if (import.meta.main) {
  addEventListener("unhandledrejection", (event) => event.preventDefault());
  const found: ScriptCall[][] = [];
  const scripts: Script[] = JSON.parse(Deno.readTextFileSync(Deno.args[0] ?? ""));
  for (const script of scripts) found.push(await callsOf(script));
  console.log(JSON.stringify(found));
}
