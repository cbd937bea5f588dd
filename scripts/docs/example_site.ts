/** A fixed install target, so that generated files do not depend on the machine that makes them. */
import type { InstallScope, Site } from "../../src/hosts/host.ts";
import { makeEnvironment } from "../../src/system/environment.ts";

/**
 * Returns an install target on a Linux machine with no host files, whose home folder is `/HOME` and
 * whose project is `/PROJECT`.
 */
export function exampleSite(scope: InstallScope): Site {
  const env = makeEnvironment({ HOME: "/HOME" }, "linux", "/PROJECT");
  const local = scope === "local";
  return {
    env,
    scope,
    local,
    root: local ? env.cwd : env.home,
    server: { command: "carryover", args: ["mcp"] },
    briefFile: local ? "brief" : undefined,
    hasUserContent: () => false,
  };
}
