/** How Windows spells commands and paths, and what doctor cannot check there. */
import { excludes, includes, write } from "../support/world.ts";
import { despiteDeadlines, windowsScenario } from "./machine.ts";

const beforeTool = (world, host, tool_name, tool_input, cwd = world.cwd) =>
  world.hook("pre-tool", host, { session_id: crypto.randomUUID(), cwd, tool_name, tool_input });

windowsScenario("Codex's Bash tool runs PowerShell", async (world) => {
  await world.ok(["remember", "Dump first", "--command", "pnpm db:migrate", "--stop"]);
  const attempt = (command) => beforeTool(world, "codex", "Bash", { command });
  await despiteDeadlines(async () =>
    includes(await attempt('cd "api\\"; PNPM db:migrate'), "deny")
  );
  excludes(await attempt('echo "a `"; pnpm db:migrate; `" b"'), "deny");
});

windowsScenario("Git Bash's paths name the same files", async (world) => {
  const top = world.cwd.replace(/^C:/, "/c");
  write(`${world.cwd}/src/db/a.ts`, "");
  await world.remember("trap", "Generated", "Do not edit", "--path", `${top}/src/db/**`);
  includes(
    await world.ok(["brief", "--project", `/cygdrive${top}`], { cwd: world.root }),
    "src/db",
  );
  const edit = { file_path: `${top}/src/db/a.ts` };
  await despiteDeadlines(async () =>
    includes(await beforeTool(world, "claude", "Edit", edit, top), "Do not edit")
  );
});

windowsScenario("doctor says what it has not checked", async (world) => {
  const { out } = await world.run("doctor");
  includes(out, "not checked on Windows", "git is not on PATH");
  excludes(out, "private to you");
});
