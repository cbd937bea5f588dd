import assert from "node:assert/strict";
import { DAY, HOUR, MINUTE } from "../../../src/system/time.ts";
import { historyIn } from "../../support/history.ts";
import { steps } from "../../support/story.ts";
import { excludes, includes, scenario, write } from "../../support/world.ts";

const { answer, commit, edit, fail, run } = steps;
const REVIEW = "Address code review comments";
const WRITER = "Add the CSV writer for orders";

scenario(
  "a colleague's commit with the same subject is not the session's, nor its merge",
  async (world) => {
    const shop = await historyIn(world);
    const session = await shop.session([
      "Handle the remarks on the cart",
      edit("cart.ts"),
      commit(REVIEW),
    ], {
      from: shop.start,
      gitBranch: "mine",
    });
    await shop.session([
      "Commit in the other repository",
      run(`cd ../api && git commit -m "${REVIEW}"`),
    ], { from: shop.start + HOUR });
    await shop.git("switch", "-qc", "mine");
    await shop.commit(shop.start + 4000, REVIEW, { "cart.ts": "x\n" });
    await shop.git("switch", "-q", "main");
    await shop.commit(shop.start + 4 * HOUR, REVIEW, { "auth.py": "x\n" }, { author: "colleague" });
    await shop.commit(shop.start + DAY, `Add login (#44)\n\n* ${REVIEW}`, { "login.py": "x\n" }, {
      author: "colleague",
    });
    for (const target of ["HEAD", "HEAD~1", "auth.py:1", "auth.py"]) {
      assert.deepEqual(await shop.linked(target), [], target);
    }
    const { days } = await shop.call("recap", { since: "90d" });
    assert.equal(
      days.flatMap(({ sessions }) => sessions).find(({ id }) => id === session).state,
      "open",
    );
  },
);

scenario("a commit command that failed made no commit", async (world) => {
  const shop = await historyIn(world);
  await shop.session(["Commit this", fail(`git commit -m "${REVIEW}"`, "hook failed")], {
    from: shop.start,
  });
  await shop.commit(shop.ranAt(REVIEW), REVIEW, { "lock": "x\n" });
  assert.deepEqual(await shop.linked("HEAD"), []);
});

scenario(
  "a transcript without times is linked by subject, and quoted by position",
  async (world) => {
    const shop = await historyIn(world);
    const tasks = [["refunds", "refund.ts"], ["a dark theme", "theme.css"], [
      "a CSV export",
      "csv.ts",
    ]];
    const subjectOf = (name) => `Add ${name} to the storefront`;
    const session = await shop.session(
      tasks.flatMap((
        [name, file],
      ) => [
        `Please add ${name} now`,
        edit(file),
        commit(subjectOf(name)),
        answer(`Done: ${name}.`),
      ]),
      { timestamp: new Date(shop.start + HOUR).toISOString() },
    );
    for (const [index, [name, file]] of tasks.entries()) {
      await shop.commit(shop.start + index * 10 * MINUTE, subjectOf(name), { [file]: "x\n" });
    }
    const text = await shop.text("why", { target: "HEAD~1" });
    includes(text, session, "sure", "Please add a dark theme", "Done: a dark theme");
    excludes(text, "refunds", "CSV");
    includes(await shop.text("recap", { since: "90d" }), "on main");
  },
);

scenario(
  "a squash under a new message, a fixup and a revert name their sessions",
  async (world) => {
    const shop = await historyIn(world);
    const writer = await shop.session(
      [
        "Add a CSV export for orders",
        edit("csv.ts"),
        commit(WRITER),
        "Quote the commas in fields",
        edit("csv.ts"),
        commit("Quote"),
      ],
      { from: shop.start, gitBranch: "csv" },
    );
    await shop.commit(shop.start + 9 * DAY, "CSV export", { "csv.ts": "x\n" });
    assert.deepEqual(await shop.linked("csv.ts:1"), [`${writer} probable edited`]);
    includes(await shop.text("why", { target: "HEAD" }), "asked: Add a CSV export");

    const first = await shop.session(["Add the tax table", edit("tax.ts"), commit("Add tax")], {
      from: shop.start + 10 * DAY,
    });
    const fixer = await shop.session(
      [
        "Add the reduced rate",
        edit("tax.ts"),
        run("git commit -a --fixup HEAD", "[main 1234567] fixup! Add tax"),
      ],
      { from: shop.start + 11 * DAY },
    );
    await shop.commit(shop.ranAt("Add tax"), "Add tax", { "tax.ts": "x\n" }, {
      committedAt: shop.start + 12 * DAY,
    });
    assert.deepEqual(await shop.linked("HEAD"), [
      `${first} sure committed`,
      `${fixer} sure committed`,
    ]);
    assert.deepEqual(await shop.linked("tax.ts:1"), [
      `${first} probable committed`,
      `${fixer} probable committed`,
    ]);

    const reverter = await shop.session([
      "The tax table is wrong, revert it",
      run("git revert --no-edit HEAD"),
    ], { from: shop.start + 13 * DAY });
    await shop.gitAt(shop.ranAt("git revert"), ["revert", "--no-edit", "HEAD"]);
    assert.equal((await shop.linked("tax.ts"))[0], `${reverter} sure committed`);
  },
);

scenario("a session that only commits borrows no earlier request", async (world) => {
  const shop = await historyIn(world);
  await shop.session(["Add retries to the http client", edit("http.ts"), commit("Add retries")], {
    from: shop.start,
  });
  await shop.session(["commit this", commit("Raise the prices")], { from: shop.start + HOUR });
  await shop.commit(shop.ranAt("Raise"), "Raise the prices", { "prices.ts": "x\n" });
  excludes(await shop.text("why", { target: "HEAD" }), "retries");
});

scenario("a secret in a commit's subject is not shown", async (world) => {
  const shop = await historyIn(world);
  const token = `ghp_${"A1b2C3".repeat(6)}`;
  await shop.session(["Set up the deployment", edit("deploy.sh"), commit(`Use token ${token}`)], {
    from: shop.start,
  });
  const id = await shop.commit(shop.ranAt("Use token"), `Use token ${token}\n\nAlso ${token}`, {
    "deploy.sh": "x\n",
  });
  for (
    const [name, input] of [["why", { target: id }], ["recap", { since: "90d" }], ["search", {
      query: id,
    }]]
  ) {
    const output = JSON.stringify(await shop.call(name, input));
    includes(output, "Use token [redacted]");
    excludes(output, "A1b2C3");
  }
});

scenario("edits in another worktree or in a submodule are traced", async (world) => {
  const shop = await historyIn(world);
  const worktree = `${world.root}/work/elsewhere`;
  await shop.git("worktree", "add", "-q", "-b", "fix", worktree);
  const api = await world.repo("api");
  await shop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", api, "libs/api");
  const session = await shop.session(
    [
      "Fix shipping over there",
      edit(`${worktree}/ship.ts`),
      "Add a timeout to the client",
      edit("libs/api/client.ts"),
    ],
    { from: Date.now() - 5 * MINUTE },
  );
  for (const [folder, file] of [[worktree, "ship.ts"], [`${shop.cwd}/libs/api`, "client.ts"]]) {
    write(`${folder}/${file}`, "x\n");
    await world.git(folder, "add", file);
    await world.git(folder, "commit", "-qm", "By hand");
  }
  for (const target of ["fix", "libs/api/client.ts:1"]) {
    assert.deepEqual(await shop.linked(target), [`${session} probable edited`]);
  }
});

scenario("an edit of another file of the commit is no evidence for a line", async (world) => {
  const shop = await historyIn(world);
  const session = await shop.session(["Fix the cart", edit("cart.ts")], { from: shop.start });
  await shop.commit(shop.start + 10 * MINUTE, "Fix the cart", { "cart.ts": "x\n" });
  await shop.commit(shop.start + 20 * MINUTE, "Release", {
    "cart.ts": "y\n",
    "package.json": "{}\n",
  });
  assert.deepEqual(await shop.linked("package.json:1"), []);
  for (const target of ["HEAD", "cart.ts:1"]) {
    assert.deepEqual(await shop.linked(target), [`${session} probable same-files`]);
    includes(await shop.text("why", { target }), "edited 1 of the commit's 2 files");
  }
});
