/** All that carryover may do. Every build has these baked in, and each command revokes more. */
const PERMISSIONS: readonly string[] = [
  "--allow-read",
  "--allow-write",
  "--allow-env",
  "--allow-run=git",
  "--allow-net",
  "--no-prompt",
];

const V8 = [
  // The code cache holds only what was compiled before the program ran, so everything is.
  "--no-lazy",
  // Otherwise each thrown error, as for a file that is absent, compiles its function again.
  "--no-enable-lazy-source-positions",
  // A hook then ends before its first garbage collection.
  "--min-semi-space-size=8",
  // Optimising costs a short process more than it saves.
  "--invocation-count-for-maglev=5000",
  "--invocation-count-for-turbofan=15000",
];

/** For Deno 2 alone. V8 refuses to start on a flag that it does not know. */
export const V8_FLAGS = `--v8-flags=${V8.join(",")}`;

/** `--quiet` keeps Deno from printing a notice on a machine without git. */
export const RUNTIME_FLAGS: readonly string[] = [
  "--quiet",
  "--no-check",
  "--no-config",
  "--no-lock",
  ...PERMISSIONS,
];
