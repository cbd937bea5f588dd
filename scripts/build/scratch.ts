/** A throwaway home and repository, for the demo and the benchmarks. */
import { writeAtomic } from "../../src/system/files.ts";
import { decode, encode } from "../../src/system/text.ts";
import { DIST } from "./project.ts";

export const LAUNCHER = `${DIST}/bundle/carryover`;
/** The flags that let git commit in a home without config. */
export const IDENTITY = ["-c", "user.name=demo", "-c", "user.email=demo@example.com"];

export interface Scratch {
  root: string;
  home: string;
  env: Record<string, string>;
  /** Runs a program in an emptied environment. A failure throws. */
  run(program: string, args: string[], options?: { cwd?: string; input?: string }): Promise<string>;
  repository(name: string): Promise<string>;
}

export function scratchAt(root: string): Scratch {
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
    const commit = [...IDENTITY, "commit", "-qm", name];
    for (const args of [["init", "-q", "-b", "main"], ["add", "."], commit]) {
      await run("git", args, { cwd });
    }
    return cwd;
  };
  Deno.mkdirSync(home, { recursive: true });
  return { root, home, env, run, repository };
}

export async function withScratch<T>(work: (scratch: Scratch) => Promise<T>): Promise<T> {
  const root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "carryover-" }));
  try {
    return await work(scratchAt(root));
  } finally {
    Deno.removeSync(root, { recursive: true });
  }
}
