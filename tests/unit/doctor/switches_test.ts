/** Which settings files switch a host's hooks off, where the hooks are installed in the home folder. */
import assert from "node:assert/strict";
import { checkHosts } from "../../../src/doctor/hosts.ts";
import { openContext } from "../../../src/hosts/open_context.ts";
import { readText } from "../../../src/system/files.ts";
import { environmentOn, installIn } from "../../support/in_process.ts";
import { scenario, write } from "../../support/world.ts";

const [OFF, ON] = [{ disableAllHooks: true }, { disableAllHooks: false }];
const ONLY_MANAGED = { allowManagedHooksOnly: true };
const PLUGIN = { enabledPlugins: { "carryover@team": true } };
const [USER, SHARED, LOCAL] = [
  "~/.claude/settings.json",
  ".claude/settings.json",
  ".claude/settings.local.json",
];
const MANAGED = "/ClaudeCode/managed-settings.json";
const DROP_IN = "/ClaudeCode/managed-settings.d/10-hooks.json";
const COPILOT = ".github/copilot/settings.json";
const [FACTORY, GEMINI] = [".factory/settings.json", ".gemini/settings.json"];
const [CODEX, REQUIRED] = [".codex/config.toml", "/OpenAI/Codex/requirements.toml"];
const feature = (isOn) => `\n[features]\nhooks = ${isOn}\n`;
const TRUSTED = '\n[projects."TOP"]\ntrust_level = "trusted"\n';

/**
 * For each host: the files, those that doctor names, and the folder that it runs in. A path starts at
 * the project's top, at the home folder (`~/`), or at the machine's folder for programs (`/`).
 */
const CASES = {
  claude: [
    [{ [SHARED]: OFF }, [SHARED]],
    [{ [USER]: OFF, [LOCAL]: OFF }, [USER, LOCAL]],
    [{ [USER]: OFF, [SHARED]: ON }, [USER]],
    [{ [USER]: OFF, [SHARED]: OFF, [LOCAL]: ON }, []],
    [{ [LOCAL]: OFF, [MANAGED]: ON }, []],
    [{ [LOCAL]: ON, [MANAGED]: OFF }, [MANAGED]],
    [{ [LOCAL]: { ...OFF, cleanupPeriodDays: "30" } }, []],
    [{ "~/.claude/settings.local.json": OFF }, []],
    [{ [SHARED]: OFF, [`api/${LOCAL}`]: OFF }, [SHARED, `api/${LOCAL}`], "api"],
    [{ [LOCAL]: OFF }, [LOCAL], "../worktree"],
    [{ [MANAGED]: ONLY_MANAGED }, [MANAGED]],
    [{ [DROP_IN]: ONLY_MANAGED }, [DROP_IN]],
    [{ [MANAGED]: ONLY_MANAGED, [DROP_IN]: { allowManagedHooksOnly: false } }, []],
    [{ [MANAGED]: { ...ONLY_MANAGED, ...PLUGIN } }, []],
    [{ [LOCAL]: ONLY_MANAGED }, []],
    [{ [MANAGED]: { strictPluginOnlyCustomization: ["hooks"] } }, [MANAGED]],
    [{ [MANAGED]: { strictPluginOnlyCustomization: ["skills"] } }, []],
  ],
  codex: [
    [{ [CODEX]: feature(false), [`~/${CODEX}`]: TRUSTED }, [CODEX]],
    [{ [CODEX]: feature(false) }, []],
    [{ [`~/${CODEX}`]: feature(false), [REQUIRED]: feature(true) }, []],
    [{ [`~/${CODEX}`]: "\n[features]\ncodex_hooks = false\n" }, [`~/${CODEX}`]],
    [{ [REQUIRED]: "allow_managed_hooks_only = true\n" }, [REQUIRED]],
  ],
  copilot: [
    [{ [COPILOT]: OFF }, [COPILOT]],
    [{ [LOCAL]: OFF }, [LOCAL]],
    [{ "~/.copilot/settings.json": OFF, [LOCAL]: OFF, [COPILOT]: ON }, []],
    [{ "/GitHubCopilot/managed-settings.json": ONLY_MANAGED }, [
      "/GitHubCopilot/managed-settings.json",
    ]],
  ],
  droid: [
    [{ [FACTORY]: { hooks: { hooksDisabled: true } } }, [FACTORY]],
    [{ ".factory/hooks.json": { hooksDisabled: true } }, [".factory/hooks.json"]],
    [{ "/Factory/settings.json": ONLY_MANAGED }, ["/Factory/settings.json"]],
  ],
  gemini: [
    [{ [GEMINI]: { hooksConfig: { enabled: false } } }, [GEMINI]],
    [{
      [GEMINI]: { hooksConfig: { enabled: false } },
      "/gemini-cli/settings.json": { hooksConfig: { enabled: true } },
    }, []],
    [{
      [`~/${GEMINI}`]: { hooksConfig: { disabled: ["carryover"] } },
      [GEMINI]: { hooksConfig: { disabled: [] } },
    }, [`~/${GEMINI}`]],
  ],
  qwen: [
    [{ ".qwen/settings.json": OFF }, [".qwen/settings.json"]],
    [{ "/qwen-code/system-defaults.json": OFF }, ["/qwen-code/system-defaults.json"]],
    [{ "~/.qwen/settings.json": OFF, ".qwen/settings.json": ON }, []],
  ],
  vscode: [[{ ".vscode/settings.json": { "chat.useHooks": false } }, [".vscode/settings.json"]]],
};

for (const [host, cases] of Object.entries(CASES)) {
  for (const [files, named, folder = "."] of cases) {
    scenario(`${host} with ${JSON.stringify(files)} in ${folder}`, async (world) => {
      const top = await world.repo();
      if (folder === "../worktree") await world.git(top, "worktree", "add", "-q", folder);
      // On Windows variables name the machine's folders, so a test can have its own.
      const system = `${world.root}/system`;
      const env = environmentOn(world, "windows", { ProgramFiles: system, ProgramData: system });
      await installIn(env, host);
      const pathOf = (name) =>
        name[0] === "~"
          ? world.home + name.slice(1)
          : name[0] === "/"
          ? system + name
          : `${top}/${name}`;
      for (const [name, content] of Object.entries(files)) {
        const old = readText(pathOf(name)) ?? "";
        write(
          pathOf(name),
          typeof content === "string"
            ? old + content.replace("TOP", top)
            : JSON.stringify({ ...JSON.parse(old || "{}"), ...content }),
        );
      }
      const checks = await checkHosts(await openContext({ ...env, cwd: `${top}/${folder}` }));
      assert.deepEqual(
        checks.flatMap(({ message }) => /switched off by .* in (.+)$/.exec(message)?.[1] ?? []),
        named.map(pathOf),
      );
    });
  }
}
