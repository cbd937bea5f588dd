/** The hook commands for Windows. `tests/windows` runs them under cmd and PowerShell. */
import assert from "node:assert/strict";
import { checkHosts } from "../../../src/doctor/hosts.ts";
import { openContext } from "../../../src/hosts/open_context.ts";
import { pasteableCommand, shellCommand, userShell } from "../../../src/system/quoting.ts";
import {
  installedHandlers,
  releasedWindowsCommand,
  windowsLineOf,
} from "../../support/hook_commands.ts";
import { environmentOn, installIn } from "../../support/in_process.ts";
import {
  excludes,
  includes,
  occurrences,
  posixScenario,
  read,
  readJson,
  scenario,
  write,
} from "../../support/world.ts";

/** The first word of each command that cmd would find in a line. */
const programsForCmd = (line) =>
  line.replace(/"[^"]*"/g, (quoted) => quoted.replace(/[ &|"]/g, "")).split(/[&|]+/)
    .map((command) => command.trim().split(" ")[0]);

const ONLY_POWERSHELL = ["gemini", "windsurf", "copilot", "vscode"];

for (const scope of ["global", "local"]) {
  scenario(
    `${scope} scope: each host's Windows hooks name programs by full path`,
    async (world) => {
      await world.repo();
      const env = environmentOn(world, "windows");
      await installIn(env, "all", { scope });
      const hosts = installedHandlers(env);
      assert.ok(hosts.length >= 15);
      for (const [host, handlers] of hosts) {
        for (const line of handlers.map(windowsLineOf)) {
          if (scope === "global") assert.doesNotMatch(line, /powershell|pwsh/i, host);
          if (scope === "global" && ONLY_POWERSHELL.includes(host)) continue;
          for (const program of programsForCmd(line)) {
            assert.match(program, /^(?:set$|\/|%SystemRoot%\\)/, `${host}: ${line}`);
          }
        }
      }
    },
  );
}

scenario(
  "Claude Code starts the executable itself, unless Cursor shares its hooks",
  async (world) => {
    const env = environmentOn(world, "windows");
    const executable = `${world.root}/bin/carryover.exe`;
    const install = async () => {
      await installIn(env, "claude");
      return readJson(`${world.home}/.claude/settings.json`).hooks.Stop.flatMap(({ hooks }) =>
        hooks
      );
    };
    const handler = { type: "command", timeout: 10 };
    assert.deepEqual(await install(), [
      { ...handler, command: executable, args: ["hook", "stop", "--host", "claude"] },
    ]);
    write(`${world.home}/.cursor/argv.json`, "{}");
    assert.deepEqual(await install(), [
      { ...handler, command: `${executable} hook stop --host claude ; exit 0` },
    ]);
  },
);

scenario(
  "Copilot CLI starts the executable itself, unless VS Code shares its hooks",
  async (world) => {
    const env = environmentOn(world, "windows");
    const path = `${world.home}/.copilot/hooks/carryover.json`;
    const keysAfterInstalling = async (host) => {
      await installIn(env, host);
      return Object.keys(readJson(path).hooks.Stop[0]);
    };
    assert.deepEqual(await keysAfterInstalling("copilot"), ["type", "exec", "args", "timeout"]);
    for (const host of ["vscode", "copilot"]) {
      assert.deepEqual(await keysAfterInstalling(host), [
        "type",
        "command",
        "powershell",
        "timeout",
      ]);
    }
    await installIn(env, "vscode", { remove: true });
    await installIn(env, "copilot", { remove: true });
    assert.throws(() => read(path), Deno.errors.NotFound);
  },
);

scenario("doctor names the hooks of release 0.2.0, and install replaces them", async (world) => {
  const env = environmentOn(world, "windows");
  const theirs = { type: "command", command: "powershell -File notify.ps1" };
  for (
    const [host, file] of [["claude", ".claude/settings.json"], ["codex", ".codex/hooks.json"]]
  ) {
    const path = `${world.home}/${file}`;
    await installIn(env, host);
    const bridge = `'${world.store}/bin/carryover-hook.ps1'`;
    const old = { type: "command", command: releasedWindowsCommand(bridge, `stop --host ${host}`) };
    const restoreOld = () =>
      write(path, JSON.stringify({ hooks: { ...hooks, Stop: [{ hooks: [old, theirs] }] } }));
    const { hooks } = readJson(path);
    restoreOld();
    includes(JSON.stringify(await checkHosts(await openContext(env))), "own powershell.cmd");
    await installIn(env, host);
    excludes(read(path), "carryover-hook.ps1");
    assert.deepEqual(readJson(path).hooks.Stop, [{ hooks: [hooks.Stop[0].hooks[0], theirs] }]);
    restoreOld();
    await installIn(env, host, { remove: true });
    assert.deepEqual([occurrences(read(path), "carryover"), occurrences(read(path), "notify")], [
      0,
      1,
    ]);
  }
});

for (
  const [scope, folder] of [["global", "bin"], ["global", "Zoë O'Neil"], ["global", "$a & b"], [
    "local",
    "Zoë O'Neil",
  ]]
) {
  posixScenario(
    `${scope} scope: bash runs a Windows hook whose folder is ${folder}`,
    async (world) => {
      await world.repo();
      const executable = `${world.root}/${folder}/carryover.exe`;
      write(executable, '#!/bin/sh\necho "$@"; cat\n', { mode: 0o755 });
      const env = world.environment("windows", { PATH: `${world.root}/${folder}` });
      await installIn(env, "droid", { scope });
      const [[, [{ command }]]] = installedHandlers(env);
      assert.deepEqual(await world.exec("bash", ["-c", command], { input: "payload" }), {
        code: 0,
        out: "hook session-start --host droid\npayload",
        err: "",
      });
      Deno.removeSync(executable);
      assert.equal((await world.exec("bash", ["-c", command])).code, 0);
    },
    { homeName: folder },
  );
}

Deno.test("a printed command suits the Windows shell that asked for it", () => {
  const commandWith = (variables) =>
    shellCommand(userShell({ platform: "windows", variables }), ["codex", "Go on"], "C:/O'Neil");
  const forPowerShell = `Set-Location -LiteralPath "C:/O'Neil" -ErrorAction Stop; codex "Go on"`;
  assert.equal(commandWith({}), forPowerShell);
  assert.equal(commandWith({ PROMPT: "$P$G", PATHEXT: ".EXE;.CPL" }), forPowerShell);
  assert.equal(commandWith({ PROMPT: "$P$G" }), `cd /d "C:\\O'Neil" && codex "Go on"`);
  assert.equal(commandWith({ MSYSTEM: "MINGW64" }), `cd 'C:/O'\\''Neil' && codex 'Go on'`);
  assert.equal(pasteableCommand(["show", "a b"], undefined, "windows"), 'carryover show "a b"');
});
