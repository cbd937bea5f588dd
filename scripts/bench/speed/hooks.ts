/** Benchmark jobs for the most frequent work: the hooks and `search`. */
import { readJournal } from "../../../src/home/journal.ts";
import { projectFolderName } from "../../../src/hosts/claude/project_folder.ts";
import { makeEnvironment } from "../../../src/system/environment.ts";
import { removeTree, writeAtomic } from "../../../src/system/files.ts";
import type { Scratch } from "../../build/scratch.ts";
import { toolMessages, transcriptLine, wordSource, type WrittenRecord } from "../corpus.ts";
import type { Job } from "./measure.ts";

/** Writes the first `amount` notes of Claude Code's own memory, with new text. */
export function writeHostNotes(home: string, cwd: string, amount: number): void {
  const words = wordSource(Date.now());
  for (let index = 0; index < amount; index++) {
    const path = `${home}/.claude/projects/${projectFolderName(cwd)}/memory/${index}.md`;
    writeAtomic(
      path,
      `---\ndescription: ${words.draw(8)}\ntype: project\n---\n\n${words.draw(80)}\n`,
    );
    // A file that has only just changed would be read again at the next stop.
    Deno.utimeSync(path, new Date(), new Date(Date.now() - 3000));
  }
}

/** The corpus spells only its rare words with this many letters. */
const RARE_WORD_LETTERS = 7;

/** Yields, without end, the records whose titles have three rare words, each with those words. */
function* recallableRecords(
  records: WrittenRecord[],
): Generator<{ id: string; cue: string }, never> {
  const recallable = records.flatMap(({ id, title }) => {
    const rareWords = new Set(title.split(" ").filter(({ length }) => length >= RARE_WORD_LETTERS));
    return rareWords.size < 3 ? [] : { id, cue: [...rareWords].slice(0, 3).join(" ") };
  });
  if (recallable.length < 2) throw new Error("Too few records have rare words in their titles");
  while (true) yield* recallable;
}

/** Returns the jobs, keyed by their rows in the results table (`table.ts`). */
export function hookJobs(
  { root, home, env }: Scratch,
  executable: string,
  cwd: string,
  records: WrittenRecord[],
) {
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
  const assertCaptured = (): void => {
    const lastRun = readJournal(makeEnvironment(env, "linux", root)).at(-1);
    if (!lastRun?.captured) {
      throw new Error(`The hook captured nothing: ${JSON.stringify(lastRun)}`);
    }
  };
  const jobForStopHook = (session_id: string, hasCommand = false): Job => ({
    ...hookJob("stop", () => {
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
    verify: assertCaptured,
  });
  const stopJob = jobForStopHook("short");
  const stopCommandJob = jobForStopHook("short", true);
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
  /** Makes a job pay for what `stop` leaves to later hooks, after five turns with shell commands. */
  const afterCommandTurns = (job: Job): Job => ({
    ...job,
    prepare(): string {
      const payloads = Array.from({ length: 5 }, () => stopCommandJob.prepare?.() ?? "");
      writeAtomic(`${root}/stop.json`, payloads.at(-1) ?? "");
      const args = ["-c", '"$@" <stop.json', "sh", ...stopCommandJob.command];
      new Deno.Command("sh", { args, cwd: root, env, clearEnv: true }).outputSync();
      assertCaptured();
      return job.prepare?.() ?? "";
    },
  });
  const recallable = recallableRecords(records);
  let wantedIds: string[] = [];
  // Each run is a new session, because a session is told of each record only once.
  const promptJob: Job = {
    ...hookJob("prompt", () => {
      const wanted = [recallable.next().value, recallable.next().value];
      wantedIds = wanted.map(({ id }) => id);
      return { prompt: wanted.map(({ cue }) => `${words.draw(3)} ${cue}`).join(" ") };
    }, "<carryover-memory>"),
    verify(output): void {
      const missing = wantedIds.find((id) => !output.includes(`[${id},`));
      if (missing) throw new Error(`prompt did not recall ${missing}: ${output}`);
    },
  };
  return {
    // The two "gated" jobs measure tool calls that the hook's shell script answers by itself.
    "gated": bridgeJob("pre-tool", editPayload("src/other/a.ts")),
    "gated-after": bridgeJob("post-tool", commandPayload),
    "pre-tool": hookJob("pre-tool", editPayload("src/m20/a.ts"), "trap-r20"),
    "post-tool": hookJob("post-tool", commandPayload),
    "session-start": sessionStartJob("Critical traps"),
    "prompt": promptJob,
    "stop": stopJob,
    "stop-long": jobForStopHook("long"),
    // Must run after `stop-long`, which makes the long session the most recent one.
    "start-long": sessionStartJob("claude-long"),
    "stop-command": stopCommandJob,
    "session-end": afterCommandTurns({
      ...hookJob("session-end", () => ({ session_id: "short", reason: "other" })),
      verify: assertCaptured,
    }),
    "start-unended": afterCommandTurns(sessionStartJob("npm test")),
    "search": {
      get command(): string[] {
        return [executable, "search", words.draw(12)];
      },
      cwd,
      expectedOutput: "claude-",
    },
    // These need the host's notes, which add records, and so come last.
    "stop-memory": stopJob,
    "stop-note": {
      ...stopJob,
      prepare(): string {
        writeHostNotes(home, cwd, 1);
        return stopJob.prepare?.() ?? "";
      },
    },
  } satisfies Record<string, Job>;
}
