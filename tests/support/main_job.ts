import assert from "node:assert/strict";
import { toolCallInput } from "../../scripts/build/mcp_input.ts";
import { walkFiles } from "../../src/system/files.ts";
import { must } from "./tools.ts";
import { claudeSession } from "./transcripts.ts";
import { includes, readJson, write } from "./world.ts";

/** Every file and folder below `folder` that others may write. */
export const writableByOthers = (world, folder) =>
  must(world, "find", [folder, "-mindepth", "1", "!", "-type", "l", "-perm", "/022"]);

/**
 * Claude Code works and saves a trap, and Codex is told of both: all through the commands that the
 * installed executable wrote into their config, under the most careless umask.
 */
export async function doMainJob(world) {
  const cwd = world.cwd = await world.repo();
  const session = claudeSession(world).user("Fix the frobnicator's rounding").agent("Half done.");
  await must(world, "chmod", ["-R", "go-w", `${world.home}/.claude`, cwd]);
  const temporary = `${world.root}/temporary`;
  Deno.mkdirSync(temporary);
  const run = (command, input, before = "") =>
    must(world, "sh", ["-c", `umask 0; ${before}${command}`], {
      input: typeof input === "object" ? JSON.stringify(input) : input,
      env: { PATH: `${world.home}/.local/bin:${world.env.PATH}`, TMPDIR: temporary },
    });
  const hookOf = (file, event) =>
    readJson(`${world.home}/${file}`).hooks[event].flatMap(({ hooks }) => hooks)
      .map(({ command }) => command).find((command) => command.includes("carryover"));

  await run("carryover install --host claude,codex --scope global --apply --yes");
  await run(hookOf(".claude/settings.json", "SessionStart"), session.payload);
  const { command, args } = readJson(`${world.home}/.claude.json`).mcpServers.carryover;
  const trap = { kind: "trap", title: "Cents", body: "Totals are never floats" };
  await run(`${command} ${args}`, toolCallInput("claude-code", "remember", trap));
  await run(hookOf(".claude/settings.json", "Stop"), session.payload);
  const inDeletedFolder = `mkdir ${world.root}/gone; cd ${world.root}/gone; rmdir ../gone; `;
  includes(
    await run(
      hookOf(".codex/hooks.json", "SessionStart"),
      { cwd, session_id: "b" },
      inDeletedFolder,
    ),
    "Fix the frobnicator's rounding",
    "Totals are never floats",
  );
  includes(await run("carryover search frobnicator"), session.name);
  await run("carryover guard install && carryover view");
  write(`${cwd}/MEMORY.md`, "notes", { mode: 0o644 });
  await world.git(cwd, "add", ".");
  await assert.rejects(world.git(cwd, "commit", "-m", "Notes"), /guard: refusing/);

  assert.equal(await writableByOthers(world, world.home), "");
  const leftOver = [...walkFiles(world.home)].filter((path) => /-tmp$|\.new$|\.\d+$/.test(path));
  // The compat runtime makes two empty folders there before our code starts.
  assert.deepEqual([...leftOver, ...walkFiles(temporary)], []);
}
