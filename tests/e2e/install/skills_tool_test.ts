/** The MCP tool `install_skills` replaces no file but carryover's own skills. */
import assert from "node:assert/strict";
import { stdioClient } from "../../support/mcp.ts";
import { includes, posixScenario, read, scenario, write } from "../../support/world.ts";

const skillIn = (root, name) => `${root}/.agents/skills/carryover-${name}/SKILL.md`;

async function forceThroughMcp(world, scope) {
  const { client, call } = await stdioClient(world);
  const input = { scope, hosts: ["codex"], conflictPolicy: "force", confirm: true };
  const { text } = await call("install_skills", input);
  await client.close();
  return text;
}

for (const scope of ["local", "global"]) {
  scenario(`force replaces a ${scope} file only on the command line`, async (world) => {
    const repo = await world.repo();
    const root = scope === "local" ? repo : world.home;
    const text =
      "Our notes. Its files say:\n\nmanagedBy: carryover\ngenerated-by: carryover@0.2.0\n";
    const theirs = write(skillIn(root, "memory"), text);
    const outdated = write(skillIn(root, "sessions"), "---\nmanagedBy: carryover\n---\nOld\n");
    includes(
      await forceThroughMcp(world, scope),
      "partial\n",
      `refused ${theirs}: a file that is not carryover's is in the way: only --force on the command`,
      `installed ${outdated}`,
    );
    assert.equal(read(theirs), text);
    await world.ok(`install-skills --host codex --scope ${scope} --yes --force`);
    includes(read(theirs), "name: carryover-memory");
  });
}

posixScenario("a link in a skill's place does not get a config file replaced", async (world) => {
  const repo = await world.repo();
  const text = '{ "mcpServers": { "carryover": { "command": "carryover" } }, "mine": 1 }';
  const config = write(`${repo}/.mcp.json`, text);
  const link = write(skillIn(repo, "memory"), "");
  Deno.removeSync(link);
  Deno.symlinkSync(config, link);
  includes(await forceThroughMcp(world, "local"), `refused ${link}`);
  assert.equal(read(config), text);
});
