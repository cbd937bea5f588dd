/** Benchmarks that do not depend on vault size: `install`, the guard, and concurrent hooks. */
import { readText, removeTree, walkFiles, writeAtomic } from "../../../src/system/files.ts";
import type { Scratch } from "../../build/scratch.ts";
import { transcriptLine } from "../corpus.ts";
import { compareWithBaseline, type Job } from "./measure.ts";
import type { Subject } from "./subjects.ts";

const CONCURRENT_HOOKS = 32;
const STAGED_FILES = 10_000;

export function installAllJob({ root }: Scratch, executable: string): Job {
  const home = `${root}/install-home`;
  const flags = ["--host", "all", "--scope", "global", "--apply", "--yes"];
  return {
    command: ["env", `HOME=${home}`, executable, "install", ...flags],
    prepare() {
      removeTree(home);
      Deno.mkdirSync(home);
      return "";
    },
  };
}

/** Stages many files in a new repository, and returns a job that runs `guard check` on them. */
export async function guardJob(scratch: Scratch, executable: string): Promise<Job> {
  const cwd = await scratch.repository(`many-${crypto.randomUUID()}`);
  for (let n = 0; n < STAGED_FILES; n++) {
    Deno.mkdirSync(`${cwd}/m${n % 100}`, { recursive: true });
    Deno.writeTextFileSync(
      `${cwd}/m${n % 100}/${n}.${n % 10 ? "ts" : "md"}`,
      `// ${n}\n`.repeat(40),
    );
  }
  await scratch.run("git", ["add", "."], { cwd });
  return { command: [executable, "guard", "check"], cwd };
}

/** Returns a job that starts `command` once per payload file, all at once, on an empty vault. */
function concurrentJob({ root }: Scratch, command: string[]): Job {
  const vault = `${root}/crowd-vault`;
  const loop = `for payload in "$0"/*.json; do "$@" <"$payload" & done; wait`;
  return {
    command: ["env", `CARRYOVER_HOME=${vault}`, "sh", "-c", loop, `${root}/crowd`, ...command],
    prepare() {
      removeTree(vault);
      return "";
    },
  };
}

/** Returns, for each of the concurrent sessions, how many times its request is in the vault. */
function timesStored({ root }: Scratch): number[] {
  const text = [...walkFiles(`${root}/crowd-vault/vault`)].map(readText).join("");
  return Array.from(
    { length: CONCURRENT_HOOKS },
    (_, n) => text.split(`"Request ${n}"`).length - 1,
  );
}

/**
 * Runs many `stop` hooks at once, in several rounds. Throws if a session is stored twice. Returns:
 * - `seconds`: the median wall time until the last hook has ended.
 * - `stored`: the fewest sessions that the hooks themselves stored in any round.
 * - `missed`: the most sessions that were still missing after a further command had run.
 */
export async function measureConcurrentHooks(
  scratch: Scratch,
  { executable, emptyProgram }: Subject,
): Promise<{ seconds: number; stored: number; missed: number }> {
  const cwd = await scratch.repository(`crowded-${crypto.randomUUID()}`);
  for (let n = 0; n < CONCURRENT_HOOKS; n++) {
    const transcript_path = `${scratch.root}/crowd/${n}.jsonl`;
    writeAtomic(transcript_path, transcriptLine(cwd, "user", `Request ${n}`, Date.now()));
    writeAtomic(
      `${scratch.root}/crowd/${n}.json`,
      JSON.stringify({ cwd, session_id: `s${n}`, transcript_path }),
    );
  }
  let [stored, missed] = [CONCURRENT_HOOKS, 0];
  const verify = async (): Promise<void> => {
    stored = Math.min(stored, timesStored(scratch).filter(Boolean).length);
    const vault = `CARRYOVER_HOME=${scratch.root}/crowd-vault`;
    await scratch.run("env", [vault, executable, "sessions"], { cwd });
    const times = timesStored(scratch);
    missed = Math.max(missed, times.filter((n) => n === 0).length);
    if (times.some((n) => n > 1)) {
      throw new Error(`The crowd's sessions were stored ${times} times`);
    }
  };
  const hooks = {
    ...concurrentJob(scratch, [executable, "hook", "stop", "--host", "claude"]),
    verify,
  };
  const { wallMs } = await compareWithBaseline(scratch, hooks, { command: [emptyProgram] }, 0);
  return { seconds: wallMs / 1000, stored, missed };
}
