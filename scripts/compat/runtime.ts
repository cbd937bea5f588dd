/** Provides the old Deno that the compat build is compiled with. */
import { condaProgram } from "../build/conda.ts";

/**
 * Returns the path of Deno 1.41, installing it on first use. That version compiles without
 * downloading a runtime, and needs only glibc 2.12.
 */
export function compatRuntime(): Promise<string> {
  if (Deno.build.target !== "x86_64-unknown-linux-gnu") {
    throw new Error("The compat build is made on Linux x64 only");
  }
  return condaProgram("deno", "1.41.0");
}
