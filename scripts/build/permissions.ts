/** All that carryover may do. Every build has these baked in, and each command revokes more. */
export const PERMISSIONS: readonly string[] = [
  "--allow-read",
  "--allow-write",
  "--allow-env",
  "--allow-run=git",
  "--allow-net",
  "--no-prompt",
];

/**
 * For Deno 2. Its code cache holds only what was compiled before the program ran, so everything is.
 * With a larger young generation, a hook ends before its first garbage collection.
 */
export const V8_FLAGS = "--v8-flags=--no-lazy,--min-semi-space-size=8";

/** `--quiet` keeps Deno from printing a notice on a machine without git. */
export const RUNTIME_FLAGS: readonly string[] = [
  "--quiet",
  "--no-check",
  "--no-config",
  "--no-lock",
  ...PERMISSIONS,
];
