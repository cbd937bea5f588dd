/** Prepares the builds that the benchmarks measure. */
import { resolve } from "pathe";
import { readSlice, writeAtomic } from "../../../src/system/files.ts";
import { compile, compileScript } from "../../build/compile.ts";
import { writeLauncher } from "../../build/launcher.ts";
import { LAUNCHER } from "../../build/scratch.ts";

/** A build to measure. */
export interface Subject {
  name: string;
  executable: string;
  /** An empty program on the same runtime with the same flags. Its time is the "floor". */
  emptyProgram: string;
  /** Whether the executable is built from this checkout. Such builds can share a vault. */
  isFromThisCheckout: boolean;
}

async function prepareExecutable(name: string, folder: string): Promise<string> {
  const output = `${folder}/carryover`;
  if (name === "launcher") return LAUNCHER;
  if (name === "compat") await compile(output, "compat");
  else return resolve(Deno.cwd(), name);
  return output;
}

/** Builds an empty program of the same kind as `executable`, and returns its path. */
async function buildEmptyProgram(executable: string, folder: string): Promise<string> {
  const emptyProgram = `${folder}/empty`;
  writeAtomic(`${folder}/main.js`, "");
  if (readSlice(executable, 0, 2) === "#!") {
    await writeLauncher(emptyProgram, Deno.execPath(), folder);
  } else {
    const options = { args: ["doctor"], cwd: folder, clearEnv: true, env: { HOME: folder } };
    const { stdout } = await new Deno.Command(executable, options).output();
    const isCompat = new TextDecoder().decode(stdout).includes("compat build");
    await compileScript(`${folder}/main.js`, emptyProgram, isCompat ? "compat" : undefined);
  }
  return emptyProgram;
}

/** Prepares one build. `name` is `launcher`, `compat` or the path of an executable. */
export async function makeSubject(name: string, folder: string): Promise<Subject> {
  Deno.mkdirSync(folder, { recursive: true });
  const executable = await prepareExecutable(name, folder);
  const emptyProgram = await buildEmptyProgram(executable, `${folder}/floor`);
  return {
    name,
    executable,
    emptyProgram,
    isFromThisCheckout: name === "launcher" || name === "compat",
  };
}

export async function makeSubjects(names: string[], root: string): Promise<Subject[]> {
  const subjects: Subject[] = [];
  for (const [index, name] of names.entries()) {
    subjects.push(await makeSubject(name, `${root}/${index}`));
  }
  return subjects;
}
