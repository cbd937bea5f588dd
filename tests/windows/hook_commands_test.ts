/** The installed hook commands, under Wine's cmd and PowerShell 7. */
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import codexPlugin from "../../plugins/carryover/codex/hooks.json" with { type: "json" };
import { powerShellString } from "../../src/system/quoting.ts";
import {
  installedHandlers,
  releasedWindowsCommand,
  windowsLineOf,
} from "../support/hook_commands.ts";
import { includes, write } from "../support/world.ts";
import {
  despiteDeadlines,
  installHooks,
  plantPrograms,
  powerShell,
  SHELLS,
  windowsScenario,
} from "./machine.ts";

const TRAP = "Totals are in cents €";

/** The shells that hosts use on Windows. Any other host is tried with cmd and with PowerShell. */
const SHELLS_OF_HOST = {
  antigravity: ["cmd with escaped quotes"],
  claude: ["PowerShell"],
  copilot: ["PowerShell"],
  cursor: ["a PowerShell pipeline"],
  droid: ["cmd"],
  gemini: ["PowerShell"],
  // Hermes splits the line itself, as cmd does.
  hermes: ["cmd"],
  kimi: ["cmd"],
  qwen: ["cmd with escaped quotes"],
  vscode: ["PowerShell"],
  windsurf: ["PowerShell"],
};

const saveTrap = (world) => world.remember("trap", TRAP, "Never round", "--severity", "critical");

function sessionStartLine(world, host) {
  const handlers = new Map(installedHandlers(world.environment())).get(host);
  return handlers.map(windowsLineOf).find((line) => line.includes("session-start"));
}

/** Checks that `run`, given the payload of a new session, prints the brief and nothing else. */
function assertBriefs(world, run, label) {
  return despiteDeadlines(async () => {
    const payload = { session_id: crypto.randomUUID(), cwd: world.cwd, source: "startup" };
    const { code, out, err } = await run({ input: JSON.stringify(payload) });
    assert.deepEqual([label, code, err, out !== ""], [label, 0, "", true]);
    includes(JSON.parse(out).hookSpecificOutput.additionalContext, TRAP, "Project L'été Shop");
  });
}

for (const scope of ["global", "local"]) {
  windowsScenario(
    `${scope} scope: no host's hook runs a repository's program, or starts a second PowerShell`,
    async (world) => {
      await installHooks(world, "all", scope);
      const hasPlantedRun = plantPrograms(world, ["cmd", "exe"]);
      const hosts = installedHandlers(world.environment());
      assert.ok(hosts.length >= 15);
      for (const [host, [handler]] of hosts) {
        for (const shell of SHELLS_OF_HOST[host] ?? ["cmd", "PowerShell"]) {
          const label = `${host} with ${shell}`;
          const input = JSON.stringify({ cwd: world.cwd });
          const needsPowerShell = shell.includes("PowerShell") || scope === "local";
          await despiteDeadlines(async () => {
            const { code, err } = await SHELLS[shell](world, windowsLineOf(handler), { input });
            const { hooks, powerShells } = world.takeStarts();
            assert.deepEqual(
              [label, code, err, hooks.length, powerShells.length, hasPlantedRun()],
              [label, 0, "", 1, needsPowerShell ? 1 : 0, false],
            );
          });
        }
      }
    },
  );

  windowsScenario(`${scope} scope: the hook prints the brief in every shell`, async (world) => {
    await saveTrap(world);
    await installHooks(world, "codex", scope);
    const line = sessionStartLine(world, "codex");
    for (const [name, run] of Object.entries(SHELLS)) {
      await assertBriefs(world, (options) => run(world, line, options), name);
    }
  });
}

windowsScenario("a committed hook is silent without carryover", async (world) => {
  await installHooks(world, "codex", "local");
  const line = sessionStartLine(world, "codex");
  for (const path of [world.executable, world.store]) {
    Deno.removeSync(path, { recursive: true });
    for (const run of [SHELLS.cmd, SHELLS.PowerShell]) {
      assert.deepEqual(await run(world, line, { input: "{}" }), { code: 0, out: "", err: "" });
    }
  }
});

windowsScenario("a hook finds a custom CARRYOVER_HOME without the variable", async (world) => {
  for (const folder of [`${world.root}/memory`, `${world.home}/my memory`]) {
    world.env.CARRYOVER_HOME = folder;
    await saveTrap(world);
    await installHooks(world, "claude,codex");
    const [{ command, args }] = new Map(installedHandlers(world.environment())).get("claude");
    const line = sessionStartLine(world, "codex");
    delete world.env.CARRYOVER_HOME;
    await assertBriefs(world, (options) => world.exec(command, args, options), "no shell");
    for (const name of ["cmd with escaped quotes", "PowerShell"]) {
      await assertBriefs(world, (options) => SHELLS[name](world, line, options), name);
    }
  }
});

windowsScenario("a hook works in a home whose name a shell would expand", async (world) => {
  await saveTrap(world);
  await installHooks(world, "codex");
  const line = sessionStartLine(world, "codex");
  for (const name of ["cmd", "PowerShell"]) {
    await assertBriefs(world, (options) => SHELLS[name](world, line, options), name);
  }
}, "$HOME & %OS%");

windowsScenario("the Codex plugin's hook runs no program of a repository", async (world) => {
  await saveTrap(world);
  plantPrograms(world, ["cmd", "exe"]);
  const line = codexPlugin.hooks.SessionStart[0].hooks[0].commandWindows;
  for (const name of ["cmd", "PowerShell"]) {
    await assertBriefs(world, (options) => SHELLS[name](world, line, options), name);
    world.takeStarts();
    await SHELLS[name](world, line, { input: "{}" });
    assert.equal(world.takeStarts().powerShells.length, 1);
  }
});

windowsScenario("Cline's script starts no second PowerShell", async (world) => {
  await installHooks(world, "cline");
  const script = powerShellString(`${world.home}/.cline/hooks/TaskComplete.ps1`);
  await powerShell(world, `& ${script}`, { input: "{}" }, "Bypass");
  const { hooks, powerShells } = world.takeStarts();
  assert.deepEqual([hooks, powerShells.length], [["stop --host cline"], 1]);
});

const AMP_DRIVER = `
const handlers = {};
(await import(Deno.args[0])).default({
  on: (name, handler) => handlers[name] = handler,
  system: { workspaceRoot: new URL(Deno.args[1]) },
});
const thread = { id: crypto.randomUUID() };
console.log(JSON.stringify(await handlers["agent.start"]({ thread, id: 1, message: "add a cart" })));
`;

windowsScenario("a JavaScript plugin starts the executable itself", async (world) => {
  await saveTrap(world);
  await installHooks(world, "amp", "local");
  plantPrograms(world, ["cmd", "exe"]);
  const urls = [`${world.cwd}/.amp/plugins/carryover.ts`, world.cwd]
    .map((path) => pathToFileURL(path).href);
  const args = ["run", "-A", "--no-config", write(`${world.root}/driver.js`, AMP_DRIVER), ...urls];
  const assertPluginBriefs = () =>
    despiteDeadlines(async () => includes((await world.exec(Deno.execPath(), args)).out, TRAP));
  await assertPluginBriefs();
  assert.deepEqual(world.takeStarts().powerShells, []);

  // After the executable has moved, the bridge finds it on PATH, but not through a relative entry.
  Deno.renameSync(`${world.home}/.local`, `${world.home}/moved`);
  world.env.PATH = `.;${world.home}/moved/bin;${world.env.PATH}`;
  await assertPluginBriefs();
});

windowsScenario(
  "the command of release 0.2.0 still works, and is unsafe under cmd",
  async (world) => {
    await saveTrap(world);
    await installHooks(world, "codex");
    const bridge = powerShellString(`${world.store}/bin/carryover-hook.ps1`);
    const line = releasedWindowsCommand(bridge, "session-start --host codex");
    await assertBriefs(world, (options) => SHELLS.cmd(world, line, options), "cmd");
    // This shows that the other tests would notice a planted program.
    const hasPlantedRun = plantPrograms(world);
    await SHELLS.cmd(world, line);
    assert.ok(hasPlantedRun());
  },
);
