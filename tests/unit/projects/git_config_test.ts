import assert from "node:assert/strict";
import { openContext } from "../../../src/hosts/open_context.ts";
import { projectAt } from "../../../src/projects/identify.ts";
import { remoteUrls } from "../../../src/projects/remotes.ts";
import { inProcess } from "../../support/in_process.ts";
import { includes, posixScenario, scenario, write } from "../../support/world.ts";

const URL = "https://example.com/team/shop.git";
const ORIGIN = `[remote "origin"]\n\turl = ${URL}\n`;

const projectOf = async (world, folder) =>
  await projectAt(await openContext(world.environment()), folder);
const append = (path, text) => Deno.writeTextFileSync(path, text, { append: true });

scenario("a remote in an included file is found where git finds it", async (world) => {
  const repo = await world.repo();
  const config = `${repo}/.git/config`;
  const plain = Deno.readTextFileSync(config);
  const file = write(`${world.home}/remote file.inc`, ORIGIN);
  write(`${repo}/.git/a.inc`, '[include]\npath = "~/remote file.inc" ; why\n');
  write(`${repo}/.git/config.worktree`, ORIGIN);
  const when = (condition) => `[includeIf "${condition}"]\n\tpath = ${file}\n`;
  for (
    const [text, isFound] of [
      ["", false],
      [`[include] path = ${file}\r\n`, true],
      ["[Include]\n\tPath = a.inc\n", true],
      ["[include]\n\tpath = missing.inc\n", false],
      ["[extensions]\n\tworktreeConfig\n", true],
      [when("gitdir:work/"), true],
      [when("gitdir:sh?p/.git"), true],
      [when("gitdir:WORK/"), false],
      [when("gitdir/i:WORK/**/.git"), true],
      [when("gitdir:~/elsewhere/"), false],
      [when("hasconfig:remote.*.url:https://other.example/**"), false],
    ]
  ) {
    write(config, plain + text);
    assert.deepEqual(remoteUrls(`${repo}/.git`, world.environment()), isFound ? [URL] : [], text);
    if (isFound) includes(await world.git(repo, "remote", "get-url", "origin"), URL);
  }
  write(config, `${plain}[include]\npath = config\npath = .\npath = ${file}\n`);
  assert.deepEqual(remoteUrls(`${repo}/.git`, world.environment()), [URL]);
});

scenario(
  "the user's config gives an origin only to the repository that it names",
  async (world) => {
    const [shop, blog] = [await world.repo(), await world.repo("blog")];
    write(`${world.home}/shop.inc`, ORIGIN);
    write(`${world.home}/all.inc`, '[remote "backup"]\nurl = https://example.com/me/backup\n');
    const config = write(
      `${world.home}/user.gitconfig`,
      '[includeIf "gitdir:shop/"]\npath = shop.inc\n[includeIf "gitdir:work/"]\npath = all.inc\n',
    );
    world.env.GIT_CONFIG_GLOBAL = config;
    assert.equal((await projectOf(world, shop)).remote, "example.com/team/shop");
    assert.equal((await projectOf(world, blog)).by, "root");
  },
);

for (const condition of ["~/link/", "**/worktrees/**", "[[:lower:]]hop/"]) {
  posixScenario(
    `a remote behind gitdir:${condition} is found, and memory is kept`,
    async (world) => {
      const [repo, tree] = [await world.repo(), `${world.root}/tree`];
      Deno.symlinkSync(repo, `${world.home}/link`);
      await world.git(repo, "worktree", "add", "-q", tree);
      const file = `${world.root}/remote.inc`;
      await world.git(repo, "config", `includeIf.gitdir:${condition}.path`, file);
      const other = write(`${world.root}/other.inc`, ORIGIN.replace("shop", "other"));
      await world.git(repo, "config", "includeIf.gitdir:/elsewhere/.path", other);
      await inProcess(world, { cwd: repo }).remember("trap", "Totals", "are whole cents");
      const { id, by } = await projectOf(world, repo);
      assert.equal(by, "root");
      write(file, ORIGIN);
      for (const folder of [repo, tree]) {
        const project = await projectOf(world, folder);
        assert.deepEqual([project.id, project.remote], [id, "example.com/team/shop"]);
      }
    },
  );
}

scenario("a remote in a linked worktree's config names the whole repository", async (world) => {
  const repo = await world.repo();
  const tree = `${world.root}/tree`;
  await world.git(repo, "config", "extensions.worktreeConfig", "true");
  await projectOf(world, repo);
  await world.git(repo, "worktree", "add", "-q", tree);
  await world.git(tree, "config", "--worktree", "remote.origin.url", URL);
  for (const folder of [repo, tree]) {
    assert.equal((await projectOf(world, folder)).remote, "example.com/team/shop");
  }
});

scenario(
  "a project named by its root commit keeps its memory when the remote is seen",
  async (world) => {
    const repo = await world.repo();
    const copy = `${world.root}/copy`;
    await world.git(world.root, "clone", "-q", repo, copy);
    const file = `${world.root}/remote.inc`;
    for (const folder of [repo, copy]) await world.git(folder, "config", "include.path", file);
    const memory = inProcess(world, { cwd: repo });
    await memory.remember("trap", "Totals", "are whole cents");
    const { id } = await projectOf(world, copy);
    write(file, ORIGIN);
    const project = await projectOf(world, repo);
    assert.deepEqual([project.id, project.remote], [id, "example.com/team/shop"]);
    includes(await memory.text("brief"), "are whole cents");
  },
);

scenario(
  "an included origin does not rename a project that goes by another remote",
  async (world) => {
    const repo = await world.repo();
    await world.git(repo, "remote", "add", "upstream", "https://example.com/them/shop");
    const { id } = await projectOf(world, repo);
    append(`${repo}/.git/config`, `[include]\npath = ${write(`${world.root}/a.inc`, ORIGIN)}\n`);
    assert.equal((await projectOf(world, repo)).id, id);
  },
);
