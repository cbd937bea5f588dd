/** Deno 1.41 from conda-forge: the last runtime that needs no download to compile, and only glibc 2.12. */
import { currentEnvironment } from "../../src/system/environment.ts";
import { exists } from "../../src/system/files.ts";
import { findPrograms } from "../../src/system/programs.ts";
import { exec, toolCache } from "../build/project.ts";

const VERSION = "1.41.0";

export async function compatRuntime(): Promise<string> {
  if (Deno.build.target !== "x86_64-unknown-linux-gnu") throw new Error("The compat build is made on Linux x64 only");
  const prefix = toolCache(`deno-${VERSION}`);
  if (exists(`${prefix}/bin/deno`)) return `${prefix}/bin/deno`;
  const [conda] = ["micromamba", "mamba", "conda"].flatMap((name) => findPrograms(currentEnvironment(), name));
  if (!conda) throw new Error("The compat build needs micromamba, mamba or conda on PATH");
  await exec(conda, ["create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", `deno=${VERSION}`]);
  return `${prefix}/bin/deno`;
}
