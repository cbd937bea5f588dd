/** Runs tests in Linux namespaces, cut off from the network. */
import { runInTerminal } from "./project.ts";

/** Runs `deno test` with private mounts and a loopback-only network. Returns the exit code. */
export function testIsolated(args: string[], env: Record<string, string>): Promise<number> {
  const namespaces = ["--net", "--mount", ...Deno.uid() === 0 ? [] : ["--map-root-user"]];
  const test = [Deno.execPath(), "test", "-A", "--no-check", ...args];
  return runInTerminal("unshare", [
    ...namespaces,
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "sh",
    ...test,
  ], env);
}
