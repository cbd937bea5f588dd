import { condaProgram } from "../build/conda.ts";

/** Deno 1.41: a runtime that needs no download to compile, and only glibc 2.12 to run. */
export function compatRuntime(): Promise<string> {
  if (Deno.build.target !== "x86_64-unknown-linux-gnu") {
    throw new Error("The compat build is made on Linux x64 only");
  }
  return condaProgram("deno", "1.41.0");
}
