/** A host may save its settings after the installer has read them, and before it writes them. */
import assert from "node:assert/strict";
import { openContext } from "../../../src/hosts/open_context.ts";
import { applyPlan } from "../../../src/install/apply.ts";
import { selectHosts } from "../../../src/install/installer.ts";
import { makePlan } from "../../../src/install/plan.ts";
import { openSite } from "../../../src/install/site.ts";
import { toolOperations } from "../../../src/operations/table.ts";
import { environmentOn, installIn } from "../../support/in_process.ts";
import { read, readJson, scenario, write } from "../../support/world.ts";

const SAVED_BY_HOST = '{ "theme": "light" }\n';
const channels = ["mcp"];

async function planForCursor(env, remove) {
  const executable = "carryover";
  const site = await openSite(await openContext(env), "global", env.home, executable);
  const hosts = selectHosts(env, ["cursor"]);
  const wording = { executable, tools: toolOperations() };
  return makePlan({ site, hosts, channels, templateValues: wording, policy: "update", remove });
}

for (
  const [action, prepare, remove] of [
    ["create", () => {}, false],
    ["replace", (_env, path) => write(path, '{ "theme": "dark" }\n'), false],
    ["delete", (env) => installIn(env, "cursor", { channels }), true],
  ]
) {
  scenario(`a plan does not ${action} a file that was saved since it was made`, async (world) => {
    const env = environmentOn(world, "linux");
    const path = `${world.home}/.cursor/mcp.json`;
    await prepare(env, path);
    const plan = await planForCursor(env, remove);
    const change = plan.changes.find(({ resolvedPath }) => resolvedPath === path);
    assert.deepEqual([change.outcome, !change.after], ["change", remove]);
    write(path, SAVED_BY_HOST);
    applyPlan(plan);
    assert.deepEqual([read(path), change.outcome], [SAVED_BY_HOST, "refused"]);
  });
}

scenario("install plans again after a concurrent edit, and keeps both changes", async (world) => {
  const path = write(`${world.home}/.cursor/mcp.json`, "{}\n");
  let saves = 0;
  // The clock is read to name the first backup, which is made between planning and writing.
  const now = () => {
    if (world.files(/mcp\.json/, "state").length === 0) write(path, `{ "saves": ${++saves} }\n`);
    return Date.now();
  };
  const env = { ...environmentOn(world, "linux"), now };
  const { status } = await installIn(env, "cursor", { channels });
  const saved = readJson(path);
  assert.ok(saves > 0);
  assert.deepEqual(
    [status, saved.saves, Object.keys(saved.mcpServers)],
    ["applied", saves, ["carryover"]],
  );
});
