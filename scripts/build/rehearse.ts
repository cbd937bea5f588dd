/** Playing a short session through a bundle, to learn which functions its hooks usually call. */
import { basename } from "pathe";
import { readState, walkFiles, writeAtomic } from "../../src/system/files.ts";
import { toolMessages, transcriptLine } from "../bench/corpus.ts";
import { RUNTIME_FLAGS } from "./permissions.ts";
import { type Scratch, withScratch } from "./scratch.ts";

/** What Deno's coverage says of one file. A function's first range is the whole of it. */
interface Coverage {
  url: string;
  functions: { ranges: { endOffset: number; count: number }[] }[];
}

const TRAP = "Never add a column to the schema by hand";
const PROMPT = "Add a column for refunds to the schema";
const COMMAND = { command: "npm test | tail" };

type Carryover = (args: string[], input?: string) => Promise<string>;

async function playSession({ root }: Scratch, carryover: Carryover, id: string): Promise<void> {
  const [cwd, transcript_path] = [`${root}/shop`, `${root}/working.jsonl`];
  const hook = (event: string, fields: object): Promise<string> =>
    carryover(
      ["hook", event, "--host", "claude"],
      JSON.stringify({ session_id: id, cwd, transcript_path, ...fields }),
    );
  const edit = { tool_name: "Edit", tool_input: { file_path: `${cwd}/db/schema.sql` } };
  // A session is told of a trap once, so two of the hooks come from other sessions.
  const replies = [
    await hook("session-start", { source: "startup" }),
    await hook("prompt", { session_id: `${id}-asking`, prompt: PROMPT }),
    await hook("pre-tool", { session_id: `${id}-editing`, ...edit }),
  ];
  const turns: [string, unknown][] = [
    ["user", PROMPT],
    ...toolMessages("Edit", edit.tool_input),
    ...toolMessages("Bash", COMMAND, "3 passed"),
    ["assistant", "The column is there, and the tests pass."],
  ];
  const lines = turns.map(([role, content]) => transcriptLine(cwd, role, content, Date.now()));
  Deno.writeTextFileSync(transcript_path, lines.join(""), { append: true });
  await hook("post-tool", { tool_name: "Bash", tool_input: COMMAND });
  // Most stops are not the first of their session.
  await hook("stop", { session_id: "working" });
  replies.push(await carryover(["search", "schema column"]));
  const wrong = replies.find((reply) => !reply.includes("trap-never-add"));
  if (wrong !== undefined) throw new Error(`The bundle left a trap out of "${wrong}"`);
}

/** For each file of the bundle that ran, where the functions end that were called. */
export function calledFunctions(main: string): Promise<Map<string, Set<number>>> {
  return withScratch(async (scratch) => {
    const { root, env, run } = scratch;
    const carryover: Carryover = (args, input) =>
      run(Deno.execPath(), ["run", ...RUNTIME_FLAGS, main, ...args], {
        cwd: `${root}/shop`,
        input,
      });
    Object.assign(env, { DENO_NO_UPDATE_CHECK: "1", DENO_NO_PACKAGE_JSON: "1" });
    writeAtomic(`${root}/shop/db/schema.sql`, "");
    await carryover(["remember", TRAP, "--kind", "trap", "--path", "db/**"]);
    // The first session does what is done only once.
    await playSession(scratch, carryover, "first");
    env.DENO_COVERAGE_DIR = `${root}/coverage`;
    await playSession(scratch, carryover, "second");

    const called = new Map<string, Set<number>>();
    for (const path of walkFiles(`${root}/coverage`)) {
      const { url = "", functions = [] } = readState<Coverage>(path) ?? {};
      const ends = functions.flatMap(({ ranges: [whole] }) => whole?.count ? whole.endOffset : []);
      called.set(basename(url), new Set([...called.get(basename(url)) ?? [], ...ends]));
    }
    return called;
  });
}
