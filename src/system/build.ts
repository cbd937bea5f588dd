/**
 * How this program was built: compiled with Deno 2 (`release`), compiled with Deno 1 for older
 * systems (`compat`), or not compiled and run by `deno` (`launcher`).
 */
export type Build = "release" | "compat" | "launcher";

/** Whether the process is a compiled executable and not the `deno` program. */
export function isCompiled(): boolean {
  return !/[\\/]deno(?:\.exe)?$/.test(Deno.execPath());
}

export function currentBuild(): Build {
  if (!isCompiled()) return "launcher";
  return Deno.version.deno.startsWith("1.") ? "compat" : "release";
}
