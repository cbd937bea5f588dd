/** What is stored of commands that a real host sends to the background, or ends at a time limit. */
import assert from "node:assert/strict";
import { findingsIn } from "../support/samples.ts";
import { write } from "../support/world.ts";
import { DRIVERS, hostScenario, isTestedFully } from "./drivers.ts";

const SCRIPTS = {
  "build.sh": "echo built",
  "test.sh": 'echo "Error: no fixtures" >&2; exit 2',
  "e2e.sh": 'sleep 3; echo "Error: no browser"; exit 1',
  "wait.sh": "sleep 5",
  "hang.sh": "sleep 30",
};

/**
 * The arguments for the background and for a short time limit, and the call that asks for an end.
 * With `isSilent`, a headless run never tells how a background command ended.
 */
const WAYS = {
  gemini: {
    background: { is_background: true },
    poll: { tool: "list_background_processes", input: {} },
  },
  qwen: { background: { is_background: true }, limit: { timeout: 1000 }, isSilent: true },
  kimi: { background: { run_in_background: true, description: "Test" } },
  crush: {
    background: { run_in_background: true },
    poll: { tool: "job_output", input: { shell_id: "003" } },
  },
  droid: { background: { fireAndForget: true }, limit: { timeout: 1 }, isSilent: true },
  opencode: { limit: { timeout: 1000 } },
  kilo: { limit: { timeout: 1000 } },
  pi: { limit: { timeout: 1 } },
};

for (const [id, { background, limit, poll, isSilent }] of Object.entries(WAYS)) {
  if (!isTestedFully(id)) continue;
  hostScenario(`${id}: only a command that ended well has passed`, [id], async (world, host) => {
    await host.install();
    for (const [name, text] of Object.entries(SCRIPTS)) write(`${world.cwd}/${name}`, `${text}\n`);
    const run = (name, more) => {
      const { tool, input } = DRIVERS[id].shell(`sh ${name}.sh`);
      return { tool, input: { ...input, ...more } };
    };
    await host.session(id, "Get the shop ready to ship", [
      run("build"),
      run("test"),
      ...background ? [run("e2e", background), run("wait")] : [],
      ...limit ? [run("hang", limit)] : [],
      ...poll ? [poll] : [],
    ]);
    await world.ok(["import", "--host", id]);
    const { passed, failed, unknown } = findingsIn(world.entries());
    const late = background ? ["sh e2e.sh"] : [];
    assert.deepEqual({ passed, failed: failed.map(([command]) => command), unknown }, {
      passed: ["sh build.sh", ...background ? ["sh wait.sh"] : []],
      failed: ["sh test.sh", ...isSilent ? [] : late],
      unknown: [...isSilent ? late : [], ...limit ? ["sh hang.sh"] : []],
    });
    assert.deepEqual(world.journal().filter(({ error }) => error), []);
  });
}
