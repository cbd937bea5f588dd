/** Benchmark jobs for the most frequent work: the hooks and `search`. */
import { readJournal } from "../../../src/home/journal.ts";
import { makeEnvironment } from "../../../src/system/environment.ts";
import { exists, removeTree, writeAtomic } from "../../../src/system/files.ts";
import type { Scratch } from "../../build/scratch.ts";
import { toolMessages, transcriptLine, wordSource } from "../corpus.ts";
import type { Job } from "./measure.ts";

const HOST_NOTES = 100;

/** Returns the jobs, keyed by their rows in the results table (`table.ts`). */
export function hookJobs({ root, home, env }: Scratch, executable: string, cwd: string) {
  const words = wordSource(Date.now());
  const hookJob = (event: string, payload: () => object, expectedOutput?: string): Job => ({
    command: [executable, "hook", event, "--host", "claude"],
    expectedOutput,
    prepare() {
      // Clear the queue of open sessions, which each run adds to. Real users do not have dozens
      // open.
      removeTree(`${home}/.carryover/state/queue`);
      return JSON.stringify({
        session_id: crypto.randomUUID(),
        transcript_path: `${root}/short.jsonl`,
        cwd,
        ...payload(),
      });
    },
  });
  const editPayload = (file: string) => (): object => ({
    tool_name: "Edit",
    tool_input: {
      file_path: `${cwd}/${file}`,
      old_string: `log("${words.draw(8)}");\n`.repeat(5),
      new_string: `if (a) { log("${words.draw(8)}"); }\n`.repeat(10),
    },
  });
  const jobForStopHook = (session_id: string, hasCommand = false, folder = root): Job => ({
    ...hookJob("stop", () => {
      const transcript_path = `${folder}/${session_id}.jsonl`;
      const turn: [string, unknown][] = [
        ["user", words.draw(40)],
        ...hasCommand ? toolMessages("Bash", { command: "npm test | tail" }, words.draw(200)) : [],
        ["assistant", words.draw(40)],
      ];
      const lines = turn.map(([role, content]) => transcriptLine(cwd, role, content, Date.now()));
      Deno.writeTextFileSync(transcript_path, lines.join(""), { append: true });
      return { session_id, transcript_path, prompt_id: crypto.randomUUID() };
    }),
    verify(): void {
      const lastRun = readJournal(makeEnvironment(env, "linux", root)).at(-1);
      if (!lastRun?.captured) throw new Error(`stop captured nothing: ${JSON.stringify(lastRun)}`);
    },
  });
  /** A stop beside Claude Code's memory of 100 notes, of which `editedNotes` change each time. */
  const jobWithHostMemory = (editedNotes: number): Job => {
    const folder = `${root}/projects/bench`;
    const stopJob = jobForStopHook("remembering", false, folder);
    let noteCount = 0;
    return {
      ...stopJob,
      prepare(): string {
        // The first runs add 20 notes each, and the median leaves those runs out.
        const isFull = noteCount >= HOST_NOTES || exists(`${folder}/memory/${HOST_NOTES - 1}.md`);
        const [first, amount] = isFull ? [0, editedNotes] : [noteCount, 20];
        for (let index = first; index < first + amount; index++) {
          const text = `---\ndescription: ${words.draw(8)}\ntype: project\n---\n\n${
            words.draw(80)
          }\n`;
          writeAtomic(`${folder}/memory/${index}.md`, text);
          // A file that has only just changed would be read again at the next stop.
          Deno.utimeSync(`${folder}/memory/${index}.md`, new Date(), new Date(Date.now() - 3000));
        }
        noteCount += amount;
        return stopJob.prepare?.() ?? "";
      },
    };
  };
  const bridgeJob = (event: string, payload: () => object): Job => ({
    ...hookJob(event, payload),
    command: [`${home}/.carryover/bin/carryover-hook`, event, "--host", "claude"],
  });
  const commandPayload = (): object => ({
    tool_name: "Bash",
    tool_input: { command: "npm test | tail" },
    tool_response: { stdout: words.draw(200), stderr: "" },
  });
  const sessionStartJob = (expectedOutput: string): Job =>
    hookJob(
      "session-start",
      () => ({ source: "startup", transcript_path: `${root}/none.jsonl` }),
      expectedOutput,
    );
  return {
    // The two "gated" jobs measure tool calls that the hook's shell script answers by itself.
    "gated": bridgeJob("pre-tool", editPayload("src/other/a.ts")),
    "gated-after": bridgeJob("post-tool", commandPayload),
    "pre-tool": hookJob("pre-tool", editPayload("src/m20/a.ts"), "trap-r20"),
    "post-tool": hookJob("post-tool", commandPayload),
    "session-start": sessionStartJob("Critical traps"),
    "prompt": hookJob("prompt", () => ({ prompt: words.draw(12) })),
    "stop": jobForStopHook("short"),
    "stop-long": jobForStopHook("long"),
    // Must run after `stop-long`, which makes the long session the most recent one.
    "start-long": sessionStartJob("claude-long"),
    "stop-command": jobForStopHook("short", true),
    "search": {
      get command(): string[] {
        return [executable, "search", words.draw(12)];
      },
      cwd,
      expectedOutput: "claude-",
    },
    // These add records, and so come last.
    "stop-memory": jobWithHostMemory(0),
    "stop-note": jobWithHostMemory(1),
  } satisfies Record<string, Job>;
}
