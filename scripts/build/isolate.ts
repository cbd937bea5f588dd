import { handOver } from "./project.ts";

/** Runs `deno test` with mounts of its own, in a network namespace that has only loopback. */
export function testIsolated(args: string[], env: Record<string, string>): Promise<number> {
  const namespaces = ["--net", "--mount", ...Deno.uid() === 0 ? [] : ["--map-root-user"]];
  const test = [Deno.execPath(), "test", "-A", "--no-check", ...args];
  return handOver("unshare", [
    ...namespaces,
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "sh",
    ...test,
  ], env);
}
