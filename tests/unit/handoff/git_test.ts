/** The handoff, checked against real repositories. */
import assert from "node:assert/strict";
import { exists } from "../../../src/system/files.ts";
import { DAY } from "../../../src/system/time.ts";
import { inProcess } from "../../support/in_process.ts";
import { steps, storyOf } from "../../support/story.ts";
import { excludes, includes, posixScenario, program, write } from "../../support/world.ts";

const { answer, commit, edit, fail, record, run } = steps;
const TASK = "Fix the rounding in refunds";

/** A story whose `sh` runs a shell line in the repository, some days ago. */
async function gitStory(world) {
  const story = await storyOf(world);
  await world.git(story.cwd, "config", "user.name", "test");
  await world.git(story.cwd, "config", "user.email", "test@example.com");
  return Object.assign(story, {
    async sh(line, days = 0) {
      const date = `${Math.floor((Date.now() - days * DAY) / 1000)} +0000`;
      const { code, err } = await world.exec("sh", ["-ec", line], {
        env: { GIT_COMMITTER_DATE: date },
      });
      assert.equal(code, 0, err);
    },
    active: async () =>
      (await story.call("sessions", { active: true })).sessions.map(({ id }) => id),
  });
}

posixScenario("staged, changed and untracked files and a stash are told", async (world) => {
  const story = await gitStory(world);
  await story.sh(
    `echo a > old.ts; echo b > 'ü b.ts'; echo c > moved.ts; git add .; git commit -qm More
    echo x >> README.md; git stash push -qm 'Other idea'
    git rm -q old.ts; git mv moved.ts new.ts; echo y >> 'ü b.ts'; echo z > made.csv`,
  );
  await story.session([TASK, run("./generate.sh")]);
  includes(
    await story.brief(),
    "- Git now: staged: new.ts (renamed), old.ts (deleted); uncommitted: ü b.ts; untracked: made.csv\n",
    "- Stashes: 1, the latest just now: On main: Other idea",
  );
});

for (const command of ["merge", "rebase", "cherry-pick"]) {
  posixScenario(`a ${command} under way is told, with its conflicts`, async (world) => {
    const story = await gitStory(world);
    await story.sh(`git switch -qc other; echo a > README.md; git commit -qam A
      git switch -q main; echo b > README.md; git commit -qam B; ! git ${command} other`);
    await story.session([TASK, run("ls")]);
    includes(await story.brief(), `a ${command} is under way; in conflict: README.md`);
  });
}

const ON_MAIN = "git switch -q main; echo m > other.ts; git add .; git commit -qm Other";
const MERGES = {
  "a fast-forward": "git switch -q main; git merge -q refunds",
  "a merge commit": `${ON_MAIN}; git merge -q --no-edit refunds`,
  "a merge that was pulled":
    `${ON_MAIN}; git reset -q --hard $(git commit-tree -p main -p refunds -m Land refunds^{tree})`,
  "a squash": `${ON_MAIN}; git merge -q --squash refunds; git commit -q --no-edit`,
  "a squash with its own message":
    `${ON_MAIN}; git merge -q --squash refunds; git commit -qm 'Money (#7)'`,
  "a rebase onto main": `${ON_MAIN}; git cherry-pick refunds`,
};

for (const [name, merge] of Object.entries(MERGES)) {
  posixScenario(`after ${name}, the work is merged and its failure is not open`, async (world) => {
    const story = await gitStory(world);
    await story.sh("git commit -q --amend --no-edit; git branch refunds", 30);
    await story.session(["Tidy the footer links", answer("Done")], { from: Date.now() - 20 * DAY });
    const told = [TASK, edit("refunds.ts"), fail("make test", "error: off by one")];
    await story.session(told, { gitBranch: "refunds", from: Date.now() - 5 * DAY });
    await story.sh(
      "git switch -q refunds; echo r > refunds.ts; git add .; git commit -qm 'By hand'",
      4,
    );
    includes(
      await story.text("handoff"),
      "moved on by 1 commit, the last 4 days ago (By hand)",
      "Last failed",
    );
    await story.sh(merge, 2);
    for (const after of ["merged into main 2 days ago", "merged into main 2 days ago; deleted"]) {
      for (const text of [await story.brief(), await story.text("handoff")]) {
        includes(text, `- Task: ${TASK}`, after);
        excludes(text, "Last failed command", "redo");
      }
      assert.deepEqual(await story.active(), []);
      await story.sh("git branch -qD refunds || true");
    }
  });
}

posixScenario(
  "a branch that is merely contained in another is not called merged",
  async (world) => {
    const story = await gitStory(world);
    const session = await story.session([TASK, edit("refunds.ts")], { gitBranch: "refunds" });
    const lines = [
      "git branch refunds; git commit -q --allow-empty -m Later",
      "git commit -q --allow-empty -m 'Later still'",
      "git switch -q refunds; git merge -q main; git commit -q --allow-empty -m Own; git switch -qc stacked",
      "git commit -q --allow-empty -m Stacked",
    ];
    for (const line of lines) {
      await story.sh(line);
      excludes(await story.text("handoff", { session }), "merged");
      assert.deepEqual(await story.active(), [session]);
    }
  },
);

posixScenario("a renamed, a deleted and an unknown branch are told apart", async (world) => {
  const story = await gitStory(world);
  const session = await story.session([TASK, edit("refunds.ts")], { gitBranch: "refunds" });
  await story.session(["Speed up the search index", edit("i.ts")], { gitBranch: "perf" });
  includes(await story.text("handoff", { session }), "not in this repository");
  await story.sh("git switch -qc refunds; git branch -m money; git branch -m cents");
  includes(await story.brief(), `- Task: ${TASK}`, "renamed to cents");
  await story.sh("git switch -qc perf; git switch -q main; git branch -qD perf");
  includes(await story.text("handoff"), "Branch perf, since that session: deleted");
  assert.deepEqual(await story.active(), [session]);
});

posixScenario("a revert is told, unless it was reverted in its turn", async (world) => {
  const story = await gitStory(world);
  await story.session([TASK, edit("refunds.ts"), commit("Round half up"), answer("Done")]);
  await story.sh(
    "echo r > refunds.ts; git add .; git commit -qm 'Round half up'; git revert --no-edit HEAD",
  );
  includes(await story.brief(), 'reverted just now by the commit Revert "Round half up"');
  await story.sh("git revert --no-edit HEAD");
  excludes(await story.brief(), "reverted");
});

posixScenario("edits are left behind until git shows them committed, or ignored", async (world) => {
  const story = await gitStory(world);
  const session = await story.session([TASK, edit("src/refunds.ts"), answer("Done")]);
  await story.sh("mkdir src; echo r > src/refunds.ts");
  assert.deepEqual(await story.active(), [session]);
  await story.sh("git add .; git commit -qm 'By hand'; echo later >> src/refunds.ts");
  await story.session(["Write notes on the design", edit("notes.md"), answer("Done")]);
  await story.sh("echo notes.md >> .git/info/exclude; echo n > notes.md");
  assert.deepEqual(await story.active(), []);
});

posixScenario("changes in the session's own worktree are told in another", async (world) => {
  const story = await gitStory(world);
  await story.session([TASK, edit("README.md")]);
  await story.sh("echo x >> README.md; git worktree add -q ../next -b next");
  includes(
    await inProcess(world, { cwd: `${world.root}/work/next` }).text("brief"),
    "- Git now: the work tree is clean",
    `in that session's worktree ${story.cwd}: uncommitted: README.md`,
  );
});

posixScenario("a repository with no commit yet gives its files", async (world) => {
  const cwd = `${world.root}/work/fresh`;
  write(`${cwd}/a.ts`, "");
  await world.git(cwd, "init", "-qb", "first");
  const story = await storyOf(world, inProcess(world, { cwd }));
  await story.session([TASK, edit("a.ts")], { gitBranch: "first" });
  includes(await story.brief(), "- Git now: untracked: a.ts\nAsk");
});

posixScenario(
  "asking git runs nothing that the repository names, and writes nothing",
  async (world) => {
    const story = await gitStory(world);
    const marker = `${world.root}/ran`;
    await story.session([TASK, edit("README.md")]);
    write(`${story.cwd}/.git/more`, `[filter "a=b"]\nclean = touch ${marker}\nrequired = true\n`);
    await story.sh(`git config include.path more; echo '* filter=a=b' > .git/info/attributes
    git config core.fsmonitor 'touch ${marker}'; touch -t 202001010000 README.md`);
    const index = Deno.readFileSync(`${story.cwd}/.git/index`);
    includes(await story.brief(), "- Git now: the work tree is clean");
    assert.deepEqual([exists(marker), Deno.readFileSync(`${story.cwd}/.git/index`)], [
      false,
      index,
    ]);
    await story.sh("git -c core.fsmonitor= status || true");
    assert.ok(exists(marker));
  },
);

posixScenario(
  "with a slow or a missing git, the brief comes without that part and says so",
  async (world) => {
    const story = await gitStory(world);
    await story.session([TASK, edit("README.md")]);
    const bin = `${world.root}/bin`;
    const start = async (session_id) =>
      await world.hook("session-start", "codex", { session_id }, { env: { PATH: bin } });
    Deno.mkdirSync(bin);
    includes(await start("a"), `User: ${TASK}`, "Git's state is left out: git is not on the PATH.");
    write(`${bin}/git`, `#!/bin/sh\nexec ${program("sleep")} 20\n`, { mode: 0o755 });
    includes(await start("b"), `User: ${TASK}`, "Git's state is left out: git was too slow.");
  },
);

posixScenario(
  "a switch to a branch that this repository never had hides no work",
  async (world) => {
    const story = await gitStory(world);
    await story.session(["Tidy the footer", answer("Done")]);
    const message = { role: "user", content: "go on" };
    await story.session([TASK, record({ type: "user", message, gitBranch: "refunds" })]);
    includes(await story.brief(), `- Task: ${TASK}`, "not in this repository");
    await story.sh("git branch refunds");
    includes(
      await story.brief(),
      "- Task: Tidy the footer",
      `interrupted: ${TASK}`,
    );
  },
);
