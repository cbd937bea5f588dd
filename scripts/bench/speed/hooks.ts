/** The work that runs all day: hooks and `search`. Each job checks that it did its work. */
import { readJournal } from "../../../src/home/journal.ts";
import { makeEnvironment } from "../../../src/system/environment.ts";
import { removeTree } from "../../../src/system/files.ts";
import type { Scratch } from "../../build/scratch.ts";
import { toolMessages, transcriptLine, wordSource } from "../corpus.ts";
import type { Job } from "./measure.ts";

export function hookJobs({ root, home, env }: Scratch, executable: string, cwd: string) {
  const words = wordSource(Date.now());
  const hook = (event: string, payload: () => object, expect?: string): Job => ({
    command: [executable, "hook", event, "--host", "claude"],
    expect,
    prepare() {
      // Every run is a new session, and no one has thirty open at once.
      removeTree(`${home}/.carryover/state/queue`);
      return JSON.stringify({
        session_id: crypto.randomUUID(),
        transcript_path: `${root}/short.jsonl`,
        cwd,
        ...payload(),
      });
    },
  });
  const edit = (file: string) => (): object => ({
    tool_name: "Edit",
    tool_input: {
      file_path: `${cwd}/${file}`,
      old_string: `log("${words.draw(8)}");\n`.repeat(5),
      new_string: `if (a) { log("${words.draw(8)}"); }\n`.repeat(10),
    },
  });
  const stop = (session_id: string, hasCommand = false): Job => ({
    ...hook("stop", () => {
      const transcript_path = `${root}/${session_id}.jsonl`;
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
      const last = readJournal(makeEnvironment(env, "linux", root)).at(-1);
      if (!last?.captured) throw new Error(`stop captured nothing: ${JSON.stringify(last)}`);
    },
  });
  const bridged = (event: string, payload: () => object): Job => ({
    ...hook(event, payload),
    command: [`${home}/.carryover/bin/carryover-hook`, event, "--host", "claude"],
  });
  const ranCommand = (): object => ({
    tool_name: "Bash",
    tool_input: { command: "npm test | tail" },
    tool_response: { stdout: words.draw(200), stderr: "" },
  });
  const start = (expect: string): Job =>
    hook(
      "session-start",
      () => ({ source: "startup", transcript_path: `${root}/none.jsonl` }),
      expect,
    );
  return {
    "gated": bridged("pre-tool", edit("src/other/a.ts")),
    "gated-after": bridged("post-tool", ranCommand),
    "pre-tool": hook("pre-tool", edit("src/m20/a.ts"), "trap-r20"),
    "post-tool": hook("post-tool", ranCommand),
    "session-start": start("Critical traps"),
    "prompt": hook("prompt", () => ({ prompt: words.draw(12) })),
    "stop": stop("short"),
    "stop-long": stop("long"),
    // Follows `stop-long`, which makes that session the latest.
    "start-long": start("claude-long"),
    "stop-command": stop("short", true),
    "search": {
      get command(): string[] {
        return [executable, "search", words.draw(12)];
      },
      cwd,
      expect: "claude-",
    },
  } satisfies Record<string, Job>;
}
