/** How this copy of carryover runs. */
export type Build = "release" | "compat" | "launcher";

/** Whether the process is a compiled executable and not the `deno` program. */
export function isCompiled(): boolean {
  return !/[\\/]deno(?:\.exe)?$/.test(Deno.execPath());
}

export function currentBuild(): Build {
  if (!isCompiled()) return "launcher";
  return Deno.version.deno.startsWith("1.") ? "compat" : "release";
}
