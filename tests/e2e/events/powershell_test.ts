/** PowerShell lines, through the executable: traps, lessons, the handoff and the checkpoint. */
import { encoded } from "../../support/powershell_lines.ts";
import { claudeSession, line } from "../../support/transcripts.ts";
import { excludes, includes, scenario, write } from "../../support/world.ts";

const r = String.raw;
const call = (tool_name, command) => ({ tool_name, tool_input: { command } });

scenario("--stop refuses PowerShell's spellings of a command, and no mention", async (world) => {
  await world.repo();
  await world.ok(["remember", "Dump first", "--command", "pnpm db:migrate", "--stop"]);
  await world.ok(["remember", "Ask first", "--command", "scripts/deploy.ps1", "--stop"]);
  const attempt = (host, tool, command) =>
    world.hook("pre-tool", host, { session_id: crypto.randomUUID(), ...call(tool, command) });
  for (
    const command of [
      r`.\Scripts\Deploy.ps1`,
      r`& "C:\Program Files\nodejs\pnpm.cmd" db:migrate`,
      r`Set-Location "C:\work\My Shop\"; pnpm db:migrate`,
      `powershell.exe -EncodedCommand ${encoded("pnpm db:migrate")}`,
    ]
  ) includes(await attempt("codex", "Bash", command), "deny");
  includes(await attempt("claude", "PowerShell", r`echo "\"; pnpm db:migrate`), "deny");
  excludes(await attempt("claude", "PowerShell", 'git commit -m "On `pnpm db:migrate` b"'), "deny");
  includes(await attempt("claude", "Bash", 'git commit -m "On `pnpm db:migrate` b"'), "deny");
});

scenario("hooks learn a repair from PowerShell lines, and hand over a failure", async (world) => {
  await world.repo();
  write(`${world.cwd}/api/package.json`, '{"scripts": {"build": "tsc"}}');
  const error = "Exit code 1\nError: Cannot find module 'left-pad'";
  const build = r`cd .\api\; & pnpm build 2>&1 | Select-Object -Last 20`;
  for (const task of ["Add CSV export", "Round the totals"]) {
    await claudeSession(world).user(task).tool("PowerShell", { command: build }, error, true)
      .tool("PowerShell", { command: r`Set-Location .\api\; if ($?) { pnpm install }` })
      .tool("PowerShell", { command: build }).fire("stop");
  }
  const next = claudeSession(world).user("Lint the code");
  includes(await next.context("session-start"), "- build: `cd api && pnpm build`");
  const failed = { ...call("PowerShell", build), hook_event_name: "PostToolUseFailure", error };
  includes(
    await next.context("post-tool", failed),
    "pnpm install",
    "before `cd api && pnpm build`",
  );
  await next.tool("PowerShell", { command: "& pnpm lint | Out-String" }, "Exit code 1\nTwo", true)
    .tool("PowerShell", { command: "Test-Path a; Get-Item b" }, "Exit code 1\nNo b", true)
    .fire("stop");
  includes(await world.ok("handoff"), "Last failed command: & pnpm lint");
});

scenario("a commit from PowerShell is stored, and brings a checkpoint", async (world) => {
  await world.repo();
  world.configure("checkpoint: nudge\n");
  const command = r`cd .\; & git commit -m 'Don''t retry'`;
  const stdout = "[main 1a2b3c4] Don't retry";
  const session = claudeSession(world).user("Commit").tool("PowerShell", { command }, stdout);
  const done = { ...call("PowerShell", command), tool_response: { stdout } };
  includes(await session.context("post-tool", done), "the work that you committed");
  await session.fire("stop");
  includes(world.said().join("\n"), "Don't retry");
});

scenario("a session from Windows is read as PowerShell on any system", async (world) => {
  const cwd = r`C:\work\shop`;
  for (const id of ["a", "b"]) {
    const input = { command: r`pytest tests\unit; echo "done\"` };
    write(
      `${world.root}/copied/${id}.jsonl`,
      line(cwd, "user", `Run the tests of ${id}`) +
        line(cwd, "assistant", [{ type: "tool_use", id, name: "Shell", input }]) +
        line(cwd, "user", [{ type: "tool_result", tool_use_id: id, content: "3 passed" }]),
    );
  }
  await world.ok(["import", `${world.root}/copied`]);
  includes(await world.ok("lessons --project shop"), "pytest tests/unit");
});
