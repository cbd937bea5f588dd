/** The guide's and the changelog's examples, run as they are written. */
import assert from "node:assert/strict";
import { RECORDED_ROOT } from "../../scripts/record_home.ts";
import { VERSION } from "../../src/system/version.ts";
import { examplesOf, runExample } from "../support/guide.ts";
import { doMainJob } from "../support/main_job.ts";
import { recordedScenario } from "../support/recorded.ts";
import { emptyRemote, historyOf, SHOP } from "../support/team.ts";
import { ARCHIVE, must, RELEASE } from "../support/tools.ts";
import { claudeSession } from "../support/transcripts.ts";
import { excludes, includes, scenario, write } from "../support/world.ts";

scenario("the pages on switching, older work and why work as they are written", async (world) => {
  const repository = await world.repo();
  const cart = write(`${repository}/src/cart.ts`, "return roundHalfUp(total);\n".repeat(50));
  const session = claudeSession(world, undefined, repository, { gitBranch: "main" })
    .user("Add the CSV export of orders, and fix the rounding of its totals")
    .tool("Edit", { file_path: cart })
    .tool("Bash", { command: 'git commit -am "Round totals half up"' })
    .agent("Totals now round half up.");
  await world.git(repository, "add", ".");
  await world.git(repository, "commit", "-m", "Round totals half up");
  await world.ok("import");
  write(`${world.root}/bin/codex`, '#!/bin/sh\necho "codex started with: $1"', { mode: 0o755 });

  const run = async (page) => {
    let output = "";
    for (const { script } of examplesOf(`docs/guide/${page}.md`)) {
      const withOwnIds = script.replace(/get ID|get claude-\S+/, `get ${session.name}:1`)
        .replace("3f2a91c", "HEAD");
      output += await runExample(world, `PATH=${world.root}/bin:$PATH\n${withOwnIds}`);
    }
    return output;
  };
  includes(
    await run("switch-agents"),
    "Next steps: Reject expired codes",
    "trap-dump-the-database",
  );
  includes(await run("older-work"), "**CSV**", "codex started with: Continue from the carryover");
  includes(await run("ask-why"), "sure: made this commit", "**rounding**", "1 commit");
});

scenario("the page on monorepos and containers works as it is written", async (you, another) => {
  const container = another();
  const repository = await you.repo("shop", SHOP);
  const workspace = await container.repo("workspaces/shop", SHOP);
  for (const checkout of [repository, workspace]) {
    write(`${checkout}/packages/api/migrations/1.sql`, "create table orders ();");
  }
  const share = `${you.home}/carryover-share`;
  for (const name of [ARCHIVE, "SHA256SUMS", "install.sh"]) {
    write(`${share}/${name}`, Deno.readFileSync(`${RELEASE}/${name}`));
  }
  await claudeSession(you).user("Add rate limits to the orders endpoint").fire("stop");
  const team = await emptyRemote(you);
  await you.ok(["sync", "--project", ".", "--remote", team]);

  const places = {
    "In packages/api": (script) => runExample(you, script, { cwd: `${repository}/packages/api` }),
    "On your machine": (script) => runExample(you, script),
    "In the container": (script) =>
      runExample(container, script.replaceAll("/mnt/carryover-share", share), { path: "/usr/bin" }),
  };
  for (const { place, script } of examplesOf("docs/guide/monorepos-and-containers.md")) {
    await places[place](script);
  }

  container.executable = `${container.home}/.local/bin/carryover`;
  includes(await container.ok("brief"), "Task: Add rate limits to the orders endpoint");
  await claudeSession(container).user("Write the refund handler").fire("stop");
  await container.ok("sync");
  await you.ok("sync");
  includes(await you.ok("brief"), "Task: Write the refund handler");
  const teamHistory = await historyOf(you, team);
  includes(teamHistory, "API migrations need a rollback");
  excludes(teamHistory, "rate limits", "refund handler");
});

recordedScenario(
  "the changelog's upgrade from an archive keeps a home of 0.2.0 whole, and the main job works",
  { archive: "home-0.2.0.tar.gz", root: RECORDED_ROOT },
  async (world) => {
    await must(world, "sh", [`${RELEASE}/install.sh`, "--from", RELEASE]);
    world.executable = `${world.home}/.local/bin/carryover`;
    world.cwd = `${world.root}/shop`;
    const before = world.said();
    const [{ script }] = examplesOf("CHANGELOG.md");
    // The doctor exits 1 here, because nobody has approved the hooks in Codex and OpenClaw.
    const output = await runExample(world, `${script.trimEnd()} || true`);
    includes(output, `carryover ${VERSION}`, "Claude Code: hooks, mcp, rules, skills present");
    const failures = output.match(/^fail .*/gm);
    assert.deepEqual(failures.filter((line) => !/are not approved|has no access/.test(line)), []);
    assert.deepEqual(before.filter((text) => !world.said().includes(text)), []);
    includes(await world.ok("brief"), "Never floats.", "Indent with tabs.");
    await must(world, "chmod", ["-R", "go-w", world.home]);
    await doMainJob(world);
  },
);
