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
  // Otherwise each thrown error, as for a file that is absent, compiles its function again.
  "--no-enable-lazy-source-positions",
  // A hook then ends before its first garbage collection.
  "--min-semi-space-size=8",
  // Left to grow, the young generation adds 70 MB to a long import and saves it no time.
  "--max-semi-space-size=8",
  // Optimising costs a short process more than it saves.
  "--no-ignition-reo",
  "--no-sparkplug",
  "--invocation-count-for-maglev=5000",
  "--invocation-count-for-turbofan=15000",
  // A hook runs each of its patterns a few times, so compiling them costs more than matching.
  "--regexp-tier-up-ticks=100",
  "--no-regexp-peephole-optimization",
];

/** For Deno 2 alone: the old runtime has no code cache, and V8 refuses a flag that it does not know. */
export const DENO_2_FLAGS: readonly string[] = [
  // A compiled program would load its cache from the shared temp folder, whoever put it there.
  "--no-code-cache",
  `--v8-flags=${V8.join(",")}`,
];

/** `--quiet` keeps Deno from printing a notice on a machine without git. */
export const RUNTIME_FLAGS: readonly string[] = [
  "--quiet",
  "--no-check",
  "--no-config",
  "--no-lock",
  ...PERMISSIONS,
];
