/** The executable. A hook loads nothing but its own path. */
import { hookCommand } from "./cli/hook.ts";

// No stack is ever shown, and a hook meets an error for every file that is merely absent.
Error.stackTraceLimit = 0;

const [command, ...rest] = Deno.args;
const isHelp = rest.length === 1 && /^(?:--help|-h)$/.test(rest[0] ?? "");

if (command === "hook" && !isHelp) await hookCommand(rest);
else Deno.exit(await (await import("./cli/program.ts")).run(Deno.args));
