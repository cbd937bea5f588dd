/** What only Codex has: commands in a script, and its own gate on destructive tools. */
import assert from "node:assert/strict";
import { findingsIn } from "../support/samples.ts";
import { excludes, includes, read, write } from "../support/world.ts";
import { hostScenario } from "./drivers.ts";

hostScenario(
  "codex: a script's commands are stored once, with their outcomes",
  ["codex"],
  async (world, host) => {
    await host.install();
    write(`${world.cwd}/build.sh`, "echo built\n");
    write(`${world.cwd}/test.sh`, 'echo "Error: no fixtures"; exit 2\n');
    const input = `for (const name of ["build", "test"]) {
    text((await tools.exec_command({ cmd: \`sh \${name}.sh\` })).output);
  }
  await tools.apply_patch("*** Begin Patch\\n*** Add File: cart.ts\\n+export {};\\n*** End Patch");`;
    await host.session("codex", "Get the shop ready to ship", [{ tool: "exec", input }]);
    assert.deepEqual((await world.json("import")).drift, []);
    const { passed, failed, unknown, edited } = findingsIn(world.entries());
    assert.deepEqual({ passed, failed, unknown, edited }, {
      passed: ["sh build.sh"],
      failed: [["sh test.sh", "Error: no fixtures"]],
      unknown: [],
      edited: ["cart.ts"],
    });
  },
);

for (
  const [choice, change, saves] of [
    ["by default", (config) => config, true],
    [
      "unless the person asks to approve it",
      (config) => config.replace('"approve"', '"prompt"'),
      false,
    ],
  ]
) {
  hostScenario(`codex: a headless run saves a record ${choice}`, ["codex"], async (world, host) => {
    await host.install();
    const path = `${world.home}/.codex/config.toml`;
    write(path, change(read(path)));
    await host.install();
    const input = { kind: "fact", title: "Totals", body: "Totals are in cents." };
    const steps = [{ tool: "remember", namespace: "mcp__carryover", input }];
    await host.session("codex", "Note how sums are kept", steps, {
      flags: ["--sandbox", "workspace-write"],
    });
    assert.equal(world.files(/\/records\//).length, Number(saves));
  });
}

hostScenario(
  "codex: nothing of the approval reviewer's thread is stored",
  ["codex"],
  async (world, host) => {
    await host.install();
    write(`${world.cwd}/export.csv`, "id,name\n7,UNSAID\n");
    const escalated = {
      cmd: "cat README.md",
      sandbox_permissions: "require_escalated",
      justification: "To read it",
    };
    const flags = [
      "--sandbox",
      "read-only",
      "-c",
      "approval_policy=on-request",
      "-c",
      "approvals_reviewer=auto_review",
    ];
    const { requests } = await host.session("codex", "Find duplicate customers", [
      { tool: "exec_command", input: { cmd: "cat export.csv" } },
      { tool: "exec_command", input: escalated },
      { text: '{"outcome":"allow"}' },
    ], { flags });
    includes(requests[2], "TRANSCRIPT START");
    const { hosts: [account] } = await world.json("import");
    assert.deepEqual([account.found, account.ignored], [2, 1]);
    assert.deepEqual(world.entries().flatMap(({ type, text }) => type === "user" ? text : []), [
      "Find duplicate customers",
    ]);
    excludes(world.stored(), "UNSAID", "TRANSCRIPT START");
  },
);
