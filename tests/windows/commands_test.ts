/** Commands on Windows: install, uninstall, the handoff and `resume`. */
import assert from "node:assert/strict";
import { claudeSession } from "../support/transcripts.ts";
import { includes, read, snapshot, write } from "../support/world.ts";
import { SHELLS, windowsScenario } from "./machine.ts";

for (const scope of ["global", "local"]) {
  windowsScenario(`${scope} scope: uninstall restores every byte`, async (world) => {
    const root = scope === "global" ? world.home : world.cwd;
    const settings = write(`${root}/.claude/settings.json`, '{\r\n\t"model": "café"\r\n}\r\n');
    write(`${root}/.codex/config.toml`, '# Mine\r\nmodel = "o3"\r\n');
    write(`${root}/AGENTS.md`, "\uFEFF# Règles\r\n\r\nUse tabs.");
    const before = snapshot(root, [".carryover"]);
    await world.install("all", scope);
    includes(read(settings), "session-start", "café");
    const { results } = await world.install("all", scope);
    assert.deepEqual(results.filter(({ status }) => status === "installed"), []);
    await world.uninstall("all", scope);
    assert.deepEqual(snapshot(root, [".carryover"]), before);
  });
}

async function importSession(world) {
  const session = claudeSession(world, "gift", world.cwd.replaceAll("/", "\\"))
    .user("Add gift cards to the checkout").agent("The form is done, and the tests are next.");
  await world.ok(["import", session.path, "--host", "claude"]);
}

windowsScenario("the handoff names the task of an imported session", async (world) => {
  await importSession(world);
  includes(await world.ok("handoff"), "Task: Add gift cards", "the tests are next");
});

for (const shell of ["cmd", "PowerShell"]) {
  windowsScenario(
    `the command that resume prints starts the host under ${shell}`,
    async (world) => {
      await importSession(world);
      // In place of the host, a script records the folder and the arguments that it was given.
      const record = `${world.root}/started.json`;
      const script = write(
        `${world.root}/host.js`,
        `Deno.writeTextFileSync(${
          JSON.stringify(record)
        }, JSON.stringify([Deno.cwd(), ...Deno.args]))`,
      );
      write(
        `${world.home}/.local/bin/codex.cmd`,
        `@"${Deno.execPath()}" run -A "${script}" %*\r\n`,
      );
      // An interactive cmd sets PROMPT.
      const env = shell === "cmd" ? { PROMPT: "$P$G" } : {};
      for (const cwd of [world.cwd, world.root]) {
        const resume = `carryover resume gift --in codex --project "${world.cwd}"`;
        const printed = await SHELLS[shell](world, resume, { cwd, env });
        const { code, err } = await SHELLS[shell](world, printed.out.trim(), { cwd, env });
        assert.deepEqual([code, err], [0, ""], printed.out + printed.err);
        assert.deepEqual(JSON.parse(read(record)), [
          world.cwd.replaceAll("/", "\\"),
          "Continue from the carryover handoff.",
        ]);
        Deno.removeSync(record);
      }
    },
  );
}
