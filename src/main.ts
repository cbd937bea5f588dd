/** The executable. A hook loads nothing but its own path. */
import { hookCommand } from "./cli/hook.ts";

const [command, ...rest] = Deno.args;
const isHelp = rest.length === 1 && /^(?:--help|-h)$/.test(rest[0] ?? "");

if (command === "hook" && !isHelp) await hookCommand(rest);
else Deno.exit(await (await import("./cli/program.ts")).run(Deno.args));
