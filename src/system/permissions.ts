/** Helpers for Deno's runtime permissions. */
import { Failure } from "./errors.ts";

/**
 * Revokes permissions for the rest of the process. Under `--no-prompt` they cannot be granted
 * again.
 */
export function revokePermissions(...names: ("net" | "write" | "run")[]): void {
  for (const name of names) Deno.permissions.revokeSync({ name });
}

/**
 * Throws if Deno's permissions deny access to the folder, which would otherwise appear to be empty.
 */
export function requireReachable(folder: string): void {
  try {
    Deno.statSync(folder);
  } catch (error) {
    if (!/Requires \w+ access/.test(String(error))) return;
    throw new Failure(
      "REFUSED",
      `Cannot open "${folder}": carryover's permissions do not reach network shares, mapped ` +
        "drives or devices. Use a local drive, or for a folder in WSL the Linux build there",
    );
  }
}
