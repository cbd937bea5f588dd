/** The commands' help, as a newcomer reads it. */
import assert from "node:assert/strict";
import { SETTING_KEYS } from "../../../src/home/config.ts";
import { excludes, includes, scenario, slowScenario, snapshot } from "../../support/world.ts";

scenario("config --help explains every key, with its default", async (world) => {
  const help = await world.ok("config --help");
  for (const key of SETTING_KEYS) assert.match(help, new RegExp(`^  ${key} +\\w+ \\w+`, "m"));
  assert.match(help, /^ {2}budget .*\(default: 8192\)$/m);
});

scenario(
  "an installer hides the flags that are of no use to it, and accepts them",
  async (world) => {
    const hiddenFlags = {
      "install": ["--remove"],
      "install-hooks": ["--no-hooks", "--skill=carryover-memory"],
      "install-skills": ["--no-hooks", "--apply"],
      "uninstall": ["--apply", "--remove", "--no-hooks", "--force", "--conflict-policy=skip"],
    };
    for (const [command, flags] of Object.entries(hiddenFlags)) {
      const help = await world.ok(`${command} --help`);
      includes(help, "--host <ids>", "--dry-run");
      excludes(help, ...flags.map((flag) => flag.split("=")[0]));
      await world.ok([command, "--host", "claude", "--scope", "global", "--dry-run", ...flags]);
    }
  },
);

scenario("the command that a preview prints does what the preview showed", async (world) => {
  const applyPreview = async (args) => {
    const preview = await world.ok(`${args} --host claude --scope global`);
    await world.ok(`${/To write, run: carryover (.*)/.exec(preview)[1]} --yes`);
    return Object.keys(snapshot(world.home, [".carryover"])).join("\n");
  };
  const files = await applyPreview("install --no-hooks --skill carryover-memory");
  includes(files, "carryover-memory/SKILL.md");
  excludes(files, "settings.json", "carryover-sessions");
  assert.equal(await applyPreview("install --remove"), "");
});

slowScenario("every command's help describes each of its flags and arguments", async (world) => {
  const { script } = await world.json("completions fish");
  const commands = [...script.matchAll(/ -f -a (\S+)/g)].map(([, name]) => name);
  assert.ok(commands.length > 20);
  for (const command of commands) {
    const help = await world.ok(`${command} --help`);
    assert.doesNotMatch(help, /^ {2}[\w-]+(?: <\S+>)?(?: *$| +\((?:choices|default))/m, command);
  }
  excludes(await world.ok("gc --help") + await world.ok("import --help"), "current folder");
});
