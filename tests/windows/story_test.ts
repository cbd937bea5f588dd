/** The main story with the real Claude Code for Windows, against a mock model. */
import assert from "node:assert/strict";
import { exists } from "../../src/system/files.ts";
import { startModel } from "../hosts/mock_model.ts";
import { anthropicEnv } from "../support/real_hosts.ts";
import { includes, write } from "../support/world.ts";
import { despiteDeadlines, installHooks, plantPrograms, windowsScenario } from "./machine.ts";

const TASK = "Add gift cards to the checkout";
const STEPS = ["& .\\scripts\\migrate.ps1", ".\\scripts\\test.ps1"]
  .map((command) => ({ tool: "PowerShell", input: { command } }));

/** Runs one session of Claude Code, and returns its requests to the model. */
async function runClaude(world, prompt, steps = []) {
  const model = Object.assign(startModel(), { steps: [...steps] });
  try {
    const args = ["-p", prompt, "--allowedTools", "PowerShell"];
    const env = anthropicEnv(model.url);
    const { code, out, err } = await world.exec("C:\\claude\\claude.exe", args, { env });
    assert.equal(code, 0, err + out);
    return model.requests;
  } finally {
    await model.close();
  }
}

async function checkStory(world, scope) {
  write(`${world.cwd}/scripts/migrate.ps1`, "New-Item migrated\n");
  write(`${world.cwd}/scripts/test.ps1`, "'Error: no fixtures'; exit 1\n");
  await installHooks(world, "claude", scope);
  await world.remember("trap", "Totals are in cents €", "Never round", "--severity", "critical");
  await world.ok([
    "remember",
    "Dump the database first",
    "--command",
    "scripts/migrate.ps1",
    "--stop",
  ]);
  const hasPlantedRun = plantPrograms(world, ["cmd", "exe"]);
  const requests = await runClaude(world, TASK, STEPS);
  includes(requests[0], "<carryover-brief>", "Totals are in cents €", "mcp__carryover");
  includes(requests[1], "has not run", "Dump the database first");
  assert.ok(!exists(`${world.cwd}/migrated`));
  includes(requests[2], "Error: no fixtures");
  assert.equal(world.journal().filter(({ event }) => event === "post-tool").length, 1);

  const { hooks, powerShells } = world.takeStarts();
  const powerShellsForHooks = powerShells.filter((line) => line.includes("--host claude"));
  assert.ok(hooks.length >= 6);
  assert.equal(powerShellsForHooks.length, scope === "global" ? 0 : hooks.length);

  includes((await runClaude(world, "Carry on"))[0], `Task: ${TASK}`);
  includes(world.said().join("\n"), TASK, "Error: no fixtures", "Done.");
  includes(await world.ok("search gift cards"), "checkout");
  assert.ok(!hasPlantedRun());
}

for (const scope of ["global", "local"]) {
  windowsScenario(
    `${scope} scope: Claude Code is briefed, stopped by a trap, captured, and handed its own work`,
    (_world, another) => despiteDeadlines(() => checkStory(another(), scope)),
  );
}
