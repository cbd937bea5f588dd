/** What is measured: an executable, and an empty program on the same runtime with the same flags. */
import { resolve } from "pathe";
import { readSlice, writeAtomic } from "../../../src/system/files.ts";
import { compile, glue } from "../../build/compile.ts";
import { writeLauncher } from "../../build/launcher.ts";
import { LAUNCHER } from "../../build/scratch.ts";

export interface Subject {
  name: string;
  executable: string;
  floor: string;
  /** Set when it is built from this checkout. Such builds can share a vault. */
  isOurs: boolean;
}

async function executableOf(name: string, folder: string): Promise<string> {
  const made = `${folder}/carryover`;
  if (name === "launcher") return LAUNCHER;
  if (name === "compat") await compile(made, "compat");
  else return resolve(Deno.cwd(), name);
  return made;
}

async function floorOf(executable: string, folder: string): Promise<string> {
  const floor = `${folder}/empty`;
  writeAtomic(`${folder}/main.js`, "");
  if (readSlice(executable, 0, 2) === "#!") await writeLauncher(floor, Deno.execPath(), folder);
  else {
    const options = { args: ["doctor"], cwd: folder, clearEnv: true, env: { HOME: folder } };
    const { stdout } = await new Deno.Command(executable, options).output();
    const isCompat = new TextDecoder().decode(stdout).includes("compat build");
    await glue(`${folder}/main.js`, floor, isCompat ? "compat" : undefined);
  }
  return floor;
}

/** `name` is `launcher`, `compat` or the path of an executable. */
export async function makeSubject(name: string, folder: string): Promise<Subject> {
  Deno.mkdirSync(folder, { recursive: true });
  const executable = await executableOf(name, folder);
  const floor = await floorOf(executable, `${folder}/floor`);
  return { name, executable, floor, isOurs: name === "launcher" || name === "compat" };
}

export async function makeSubjects(names: string[], root: string): Promise<Subject[]> {
  const subjects: Subject[] = [];
  for (const [at, name] of names.entries()) subjects.push(await makeSubject(name, `${root}/${at}`));
  return subjects;
}
