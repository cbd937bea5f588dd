/** The Deno permissions and runtime flags that are built into the executable and the launcher. */

/** Everything that carryover is allowed to do. Each command revokes what it does not need. */
const PERMISSIONS: readonly string[] = [
  "--allow-read",
  "--allow-write",
  "--allow-env",
  "--allow-run=git",
  "--allow-net",
  "--no-prompt",
];

const V8_FLAGS = [
  // Otherwise V8 recompiles a function when an error is thrown in it, as for a missing file.
  "--no-enable-lazy-source-positions",
  // With an 8 MB young generation, a hook ends before its first garbage collection.
  "--min-semi-space-size=8",
  // Without a limit, the young generation adds 70 MB to a long import and saves no time.
  "--max-semi-space-size=8",
  // Optimising costs a short process more than it saves.
  "--no-ignition-reo",
  "--no-sparkplug",
  "--invocation-count-for-maglev=5000",
  "--invocation-count-for-turbofan=15000",
  // A hook runs each regular expression only a few times, so interpreting is cheaper than
  // compiling.
  "--regexp-tier-up-ticks=100",
  "--no-regexp-peephole-optimization",
];

/** Flags for Deno 2 only. Deno 1.41 has no code cache, and its V8 rejects unknown flags. */
export const DENO_2_FLAGS: readonly string[] = [
  // A compiled program would load its code cache from the shared temp folder, where another user
  // could have planted it.
  "--no-code-cache",
  `--v8-flags=${V8_FLAGS.join(",")}`,
];

/** Flags for every build. `--quiet` stops Deno from printing a notice on a machine without git. */
export const RUNTIME_FLAGS: readonly string[] = [
  "--quiet",
  "--no-check",
  "--no-config",
  "--no-lock",
  ...PERMISSIONS,
];
