/** A temporary home folder and git repositories, for the demo and the benchmarks. */
import { writeAtomic } from "../../src/system/files.ts";
import { decode, encode } from "../../src/system/text.ts";
import { DIST } from "./project.ts";

export const LAUNCHER = `${DIST}/bundle/carryover`;
/** The flags that let git commit when the home folder has no git config. */
export const GIT_IDENTITY = ["-c", "user.name=demo", "-c", "user.email=demo@example.com"];

export interface Scratch {
  root: string;
  home: string;
  env: Record<string, string>;
  /**
   * Runs a program with only `env` as its environment, and returns its stdout. Throws on failure.
   */
  run(program: string, args: string[], options?: { cwd?: string; input?: string }): Promise<string>;
  /** Creates a git repository with one commit at `root/name`, and returns its path. */
  repository(name: string): Promise<string>;
}

export function createScratch(root: string): Scratch {
  const home = `${root}/home`;
  const env = { HOME: home, PATH: Deno.env.get("PATH") ?? "" };
  const run: Scratch["run"] = async (program, args, { cwd = root, input = "" } = {}) => {
    const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
    const child = new Deno.Command(program, { args, cwd, clearEnv: true, env, ...pipes }).spawn();
    new Blob([encode(input)]).stream().pipeTo(child.stdin).catch(() => {});
    const { success, stdout, stderr } = await child.output();
    if (!success) throw new Error(`${program} ${args.join(" ")} failed: ${decode(stderr)}`);
    return decode(stdout);
  };
  const repository = async (name: string): Promise<string> => {
    const cwd = `${root}/${name}`;
    writeAtomic(`${cwd}/README.md`, `${name}\n`);
    const commit = [...GIT_IDENTITY, "commit", "-qm", name];
    for (const args of [["init", "-q", "-b", "main"], ["add", "."], commit]) {
      await run("git", args, { cwd });
    }
    return cwd;
  };
  Deno.mkdirSync(home, { recursive: true });
  return { root, home, env, run, repository };
}

/** Runs `work` in a new temporary folder, and deletes the folder afterwards. */
export async function withScratch<T>(work: (scratch: Scratch) => Promise<T>): Promise<T> {
  const root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "carryover-" }));
  try {
    return await work(createScratch(root));
  } finally {
    Deno.removeSync(root, { recursive: true });
  }
}
