/** Memory stays with its repository: it is neither handed to another, nor lost to a new spelling. */
import assert from "node:assert/strict";
import { openContext } from "../../../src/hosts/open_context.ts";
import { projectAt } from "../../../src/projects/identify.ts";
import { listProjects } from "../../../src/projects/projects.ts";
import { deadlineIn } from "../../../src/system/deadline.ts";
import { inProcess } from "../../support/in_process.ts";
import { excludes, includes, posixScenario, read, scenario, write } from "../../support/world.ts";

const trap = (world, cwd, text) => inProcess(world, { cwd }).remember("trap", text, text);
const briefAt = (world, cwd, variables) => inProcess(world, { cwd, variables }).text("brief");
const remove = (path) => Deno.removeSync(path, { recursive: true });

async function clone(world, source, name, ...flags) {
  await world.git(world.root, "clone", "-q", ...flags, `file://${source}`, `work/${name}`);
  return `${world.root}/work/${name}`;
}

async function cutLoose(world, source, name) {
  const folder = await clone(world, source, name);
  await world.git(folder, "remote", "remove", "origin");
  return folder;
}

const SUCCESSORS = {
  "a shallow clone": (world, other) => clone(world, other, "shop", "--depth", "1"),
  "a shallow clone with a remote": async (world, other) => {
    const folder = await clone(world, other, "shop", "--depth", "1");
    await world.git(folder, "remote", "set-url", "origin", "git@example.com:a/other.git");
  },
  "a repository with no commit": (world) => world.git(world.root, "init", "-q", "work/shop"),
};

for (const [what, arrive] of Object.entries(SUCCESSORS)) {
  scenario(`${what} does not inherit from the last holder of its path`, async (world) => {
    const other = await world.repo("other");
    const path = await world.repo("shop");
    await trap(world, path, "the old one's");
    remove(path);
    await arrive(world, other);
    await trap(world, path, "the new one's");
    const brief = await briefAt(world, path);
    includes(brief, "the new one's", `carryover project link ${path} repo-`);
    excludes(brief + await briefAt(world, other), "the old one's");
  });
}

scenario("a clone does not inherit from a folder that only had its path", async (world) => {
  const other = await world.repo("other");
  const path = `${world.root}/work/shop`;
  await trap(world, path, "the folder's");
  remove(path);
  await clone(world, other, "shop");
  for (const cwd of [path, path, other]) excludes(await briefAt(world, cwd), "the folder's");
  includes(await briefAt(world, path), "project link");
});

scenario("a starter's clones stay apart, until the link that they are told of", async (world) => {
  const starter = await world.repo("starter");
  const [one, two] = [await cutLoose(world, starter, "one"), await cutLoose(world, starter, "two")];
  await trap(world, one, "of one");
  await trap(world, two, "of two");
  await world.git(two, "remote", "add", "origin", "git@example.com:a/two.git");
  const moved = `${one}-moved`;
  Deno.renameSync(one, moved);
  for (const cwd of [moved, await clone(world, moved, "copy")]) {
    includes(await briefAt(world, cwd), "of one");
    excludes(await briefAt(world, cwd), "of two");
  }
  excludes(await briefAt(world, starter), "of one", "of two");
  includes(await briefAt(world, two), "of two");
  excludes(await briefAt(world, two), "of one");

  const { err } = await world.run("list", { cwd: two });
  await world.ok(/carryover (project link .*)/.exec(err)[1]);
  includes(await briefAt(world, two), "of one", "of two");
  excludes(await briefAt(world, two), "project link");
});

scenario("a checkout that gains a remote leaves behind what others share", async (world) => {
  const starter = await world.repo("starter");
  const [one, two] = [await clone(world, starter, "one"), await clone(world, starter, "two")];
  await trap(world, one, "of one");
  includes(await briefAt(world, two), "of one");
  await world.git(two, "remote", "set-url", "origin", "git@example.com:a/two.git");
  await trap(world, two, "of two");
  await world.git(world.root, "init", "-q", "--bare", "memory.git");
  await world.ok(["sync", "--yes", "--remote", `${world.root}/memory.git`]);
  includes(await briefAt(world, two), "project link");
  excludes(await briefAt(world, two), "of one");
  excludes(await briefAt(world, one), "of two");
});

scenario("a clone of a hosted starter leaves its project with its remote", async (world) => {
  const one = await clone(world, await world.repo("starter"), "one");
  await world.git(one, "remote", "set-url", "origin", "https://example.com/a/starter");
  await trap(world, one, "of the starter");
  await world.git(one, "remote", "remove", "origin");
  await trap(world, one, "of one");
  excludes(await briefAt(world, await world.repo("again", "git@example.com:a/starter")), "of one");
  includes(await briefAt(world, one), "of one", "project link");
});

scenario(
  "an original keeps its memory when it is first pushed, for its clones too",
  async (world) => {
    const original = await world.repo();
    await trap(world, original, "from before");
    const local = await clone(world, original, "local");
    await briefAt(world, local);
    await world.git(original, "remote", "add", "origin", "git@example.com:a/shop.git");
    const fresh = await clone(world, original, "fresh");
    await world.git(fresh, "remote", "set-url", "origin", "https://example.com/a/shop");
    for (const cwd of [fresh, original, local]) includes(await briefAt(world, cwd), "from before");
  },
);

scenario("a shallow clone joins its repository once it is deepened", async (world) => {
  const repo = await world.repo();
  await world.git(repo, "commit", "-q", "--allow-empty", "-m", "Second");
  await trap(world, repo, "of the whole");
  const shallow = await clone(world, repo, "shallow", "--depth", "1");
  await trap(world, shallow, "while shallow");
  await world.git(shallow, "fetch", "-q", "--unshallow");
  for (const cwd of [shallow, repo]) {
    includes(await briefAt(world, cwd), "of the whole", "while shallow");
  }
});

scenario("a folder that git refuses says so, and loses nothing meanwhile", async (world) => {
  const repo = await world.repo();
  await trap(world, repo, "known before");
  const cwd = await clone(world, repo, "foreign");
  const variables = { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" };
  const fix = `git config --global --add safe.directory ${cwd}`;
  const saved = await world.run(["remember", "saved meanwhile"], { cwd, env: variables });
  includes(saved.err, fix);
  includes((await world.run("doctor", { cwd, env: variables })).out, fix);
  includes(await briefAt(world, cwd, variables), fix);
  await world.git(world.root, ...fix.split(" ").slice(1));
  const brief = await briefAt(world, cwd, variables);
  includes(brief, "known before", "saved meanwhile");
  excludes(brief, "safe.directory");
});

scenario("an ssh alias and insteadOf lead to the project of the real address", async (world) => {
  write(`${world.home}/.ssh/config`, "Host work\n  HostName github.com\n");
  await world.git(world.root, "config", "--global", "url.git@work:.insteadOf", "gh:");
  await trap(world, await world.repo("a", "https://github.com/team/shop"), "shared");
  includes(await briefAt(world, await world.repo("b", "gh:team/shop")), "shared");
  assert.deepEqual(listProjects(world.environment()).map(({ remotes }) => remotes), [[
    "github.com/team/shop",
  ]]);
});

posixScenario("hooks stop waiting for a git that is too slow each time", async (world) => {
  const repo = await world.repo();
  const script = `#!/bin/sh\necho >> ${world.root}/asked\nexec /bin/sleep 1\n`;
  write(`${world.root}/slow/git`, script, { mode: 0o755 });
  const slow = await openContext(world.environment("linux", { PATH: `${world.root}/slow` }));
  for (let hook = 0; hook < 5; hook++) {
    await projectAt({ ...slow, isHook: true, deadline: deadlineIn(900) }, repo);
  }
  assert.equal(read(`${world.root}/asked`), "\n\n");
  assert.equal((await inProcess(world, { cwd: repo }).open()).project.by, "root");
});
