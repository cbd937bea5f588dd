/** Gives up permissions for the rest of the process. Under `--no-prompt` they cannot come back. */
export function revoke(...names: ("net" | "write" | "run")[]): void {
  for (const name of names) Deno.permissions.revokeSync({ name });
}
