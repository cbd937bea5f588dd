// Polyfills for globals and methods that Deno 2 has and Deno 1.41 lacks. esbuild's `inject` imports
// these exports into every module that uses their names.
export { Buffer } from "node:buffer";
export { default as process } from "node:process";

// Deno 1.41 has only a blocking lock. Callers fall back to that lock when `tryLockSync` fails.
Deno.FsFile.prototype.tryLockSync ??= () => false;
