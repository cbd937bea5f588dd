// Globals and methods that Deno 2 has. esbuild puts these in wherever they are named.
export { Buffer } from "node:buffer";
export { default as process } from "node:process";

// The old runtime can only wait for a lock, which callers do when a try fails.
Deno.FsFile.prototype.tryLockSync ??= () => false;
