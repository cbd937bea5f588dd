import { currentEnvironment, type Environment, makeEnvironment } from "../system/environment.ts";

/** Environment variables to use in place of the process's own, such as `HOME` and `CARRYOVER_HOME`. */
export type Variables = Readonly<Record<string, string | undefined>>;

export function environmentOf(variables: Variables | undefined): Environment {
  if (!variables) return currentEnvironment();
  const { os } = Deno.build;
  return makeEnvironment(variables, os === "windows" || os === "darwin" ? os : "linux", Deno.cwd());
}
