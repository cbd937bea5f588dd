/** All that carryover may do. Every build has these baked in, and each command revokes more. */
export const PERMISSIONS: readonly string[] = [
  "--allow-read",
  "--allow-write",
  "--allow-env",
  "--allow-run=git",
  "--allow-net",
  "--no-prompt",
];

/** `--quiet` keeps Deno from printing a notice on a machine without git. */
export const RUNTIME_FLAGS: readonly string[] = [
  "--quiet",
  "--no-check",
  "--no-config",
  "--no-lock",
  ...PERMISSIONS,
];
