/** Lessons from other branches. */
import assert from "node:assert/strict";
import { shopIn } from "../../support/branches.ts";
import { excludes, includes, scenario } from "../../support/world.ts";

async function branchWithCommit(shop, branch) {
  await shop.run(`checkout -qb ${branch} main`);
  await shop.commit(`Work on ${branch}`);
  await shop.run("checkout -q main");
}

const whatWorks = async (shop) =>
  /## What works here\n((?:- .*\n)+)/.exec(await shop.text("brief"))?.[1] ?? "";

scenario("a branch's commands neither reach main nor retire main's", async (world) => {
  const shop = await shopIn(world);
  await shop.session("main", "npm test");
  await branchWithCommit(shop, "pnpm");
  await shop.session("pnpm", ["npm test", 'npm error Missing script: "test"'], "pnpm test");
  const onMain = await whatWorks(shop);
  includes(onMain, "`npm test`");
  excludes(onMain, "pnpm");
  includes(await shop.text("lessons"), "`pnpm test` (only on branch pnpm)");
  Deno.removeSync(`${world.store}/state/cache`, { recursive: true });
  includes(await whatWorks(shop), onMain);

  await shop.run("checkout -q pnpm");
  includes(await whatWorks(shop), "- test: `pnpm test`\n");
  await shop.run(
    "checkout -q main",
    "merge -q --squash pnpm",
    "commit -qm Other",
    "branch -D pnpm",
  );
  includes(await whatWorks(shop), "- test: `pnpm test`\n");
});

scenario("a flag that passed only on a branch is not told on main", async (world) => {
  const shop = await shopIn(world);
  await shop.session("main", "cargo test");
  await branchWithCommit(shop, "queue");
  for (const _ of [1, 2]) await shop.session("queue", "cargo test --all-features");
  includes(await whatWorks(shop), "- test: `cargo test`\n");
  await shop.run("checkout -q queue");
  includes(await whatWorks(shop), "- test: `cargo test --all-features`\n");
});

scenario("a command is kept when git cannot tell, or many branches share it", async (world) => {
  const shop = await shopIn(world);
  await shop.session("gone", "make lint", "make build");
  await shop.session("also-gone", "make build");
  for (const branch of ["a", "b", "c"]) {
    await branchWithCommit(shop, branch);
    await shop.session(branch, "make test");
  }
  includes(
    await whatWorks(shop),
    "- lint: `make lint` (passed only on branch gone)\n",
    "- build: `make build`\n",
    "- test: `make test` (passed only on 3 other branches)\n",
  );
});

scenario("a repair from an unmerged branch is no hint on main", async (world) => {
  const shop = await shopIn(world);
  await branchWithCommit(shop, "codegen");
  const error = "Error: Cannot find module './generated/client'";
  for (const _ of [1, 2]) {
    await shop.session("codegen", ["npm test", error], "npm run generate", "npm test");
  }
  const hint = async () =>
    JSON.stringify(
      await shop.hook("post-tool", "claude", {
        session_id: crypto.randomUUID(),
        hook_event_name: "PostToolUseFailure",
        tool_name: "Bash",
        tool_input: { command: "npm test" },
        error: `Exit code 1\n${error}`,
      }) ?? "",
    );
  excludes(await hint(), "What got past");
  await shop.run("checkout -q codegen");
  includes(await hint(), "2 earlier sessions: run `npm run generate`");
});

scenario(
  "a command after a switch, and a lesson that is kept, stay on the branch",
  async (world) => {
    const shop = await shopIn(world);
    await branchWithCommit(shop, "go");
    await shop.session("main", "git switch go && go test ./...");
    await shop.session("main", "make lint && git switch go");
    const { lessons } = await shop.call("lessons");
    const labelled = lessons.filter(({ branchLabel }) => branchLabel);
    assert.deepEqual(labelled.map(({ text }) => text), ["test: `go test ./...`"]);
    await shop.call("settle_lesson", { id: labelled[0].id, choice: "keep" });
    assert.deepEqual(Object.values(await shop.labels()), ["saved on unmerged branch go"]);
    await shop.run("merge -q go");
    assert.deepEqual(Object.values(await shop.labels()), [""]);
  },
);
