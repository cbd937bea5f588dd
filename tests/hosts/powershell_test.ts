/** Claude Code's second shell tool, with the PowerShell that `deno task test:tools` installs. */
import assert from "node:assert/strict";
import { toolCache } from "../../scripts/build/project.ts";
import { exists, listFolder } from "../../src/system/files.ts";
import { findingsIn } from "../support/samples.ts";
import { PWSH_ENV } from "../support/tools.ts";
import { includes, write } from "../support/world.ts";
import { hostScenario } from "./drivers.ts";

const NAME = "claude: a stop refuses a PowerShell command, and outcomes are stored";
const CACHED = listFolder(toolCache("")).find(({ name }) => name.startsWith("powershell-"));

const powerShell = (command) => ({ tool: "PowerShell", input: { command } });

if (!CACHED) Deno.test.ignore(NAME, () => {});
else {
  hostScenario(NAME, ["claude"], async (world, { session, install }) => {
    const prefix = toolCache(CACHED.name);
    Deno.symlinkSync(`${prefix}/powershell/pwsh`, `${world.root}/bin/pwsh`);
    Object.assign(world.env, PWSH_ENV, {
      DOTNET_ROOT: `${prefix}/lib/dotnet`,
      CLAUDE_CODE_USE_POWERSHELL_TOOL: "1",
    });
    await install();
    write(`${world.cwd}/migrate.sh`, ": >migrated\n");
    write(`${world.cwd}/build.sh`, "echo built\n");
    write(`${world.cwd}/run-tests.sh`, 'echo "Error: no fixtures"; exit 1\n');
    await world.ok(["remember", "Dump the database first", "--command", "migrate.sh", "--stop"]);
    const steps = ["sh migrate.sh", "sh build.sh", "sh run-tests.sh"].map(powerShell);
    const { requests } = await session("claude", "Migrate the database", steps);
    includes(requests[1], "has not run", "Dump the database first");
    assert.ok(!exists(`${world.cwd}/migrated`));
    const { passed, failed } = findingsIn(world.entries());
    assert.deepEqual(passed, ["sh build.sh"]);
    assert.deepEqual(failed, [["sh run-tests.sh", "Error: no fixtures"]]);
    assert.deepEqual(world.journal().filter(({ error }) => error), []);
  });
}
