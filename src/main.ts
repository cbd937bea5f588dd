/** The entry point. Hooks and searches import only their own code, so that they start quickly. */

// Stack traces are never shown, and collecting them is slow: a hook gets an error for every missing
// file.
Error.stackTraceLimit = 0;

const [command, ...rest] = Deno.args;
const isHelp = rest.length === 1 && /^(?:--help|-h)$/.test(rest[0] ?? "");

if (command === "hook" && !isHelp) await (await import("./cli/hook.ts")).runHookCommand(rest);
else if (command === "search") {
  Deno.exit(await (await import("./cli/search_entry_point.ts")).runSearchOnly(Deno.args));
} else Deno.exit(await (await import("./cli/program.ts")).runProgram(Deno.args));
