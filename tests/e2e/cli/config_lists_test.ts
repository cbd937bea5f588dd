/** The list settings, and what the commands say inside a folder that `ignore` covers. */
import assert from "node:assert/strict";
import { line } from "../../support/transcripts.ts";
import { excludes, includes, posixScenario, read, scenario, write } from "../../support/world.ts";

const valueOf = async (world, key) => (await world.json(["config", "get", key])).value;

scenario("add and remove change only the entries that they name", async (world) => {
  const path = world.configure("ignore:\n  # under contract\n  - ~/clients\n  - ~/old\n");
  await world.ok(["config", "add", "ignore", "~/code/x", `${world.home}/clients/`]);
  await world.ok(["config", "remove", "ignore", `${world.home}/old`]);
  assert.deepEqual(await valueOf(world, "ignore"), ["~/clients", "~/code/x"]);
  includes(read(path), "# under contract");
  await world.ok("config remove ignore ~/clients ~/code/x");
  assert.deepEqual(await valueOf(world, "ignore"), []);

  await world.ok("config add guard.allow *.{md,txt}");
  await world.ok("config add guard.allow a,b");
  assert.deepEqual(await valueOf(world, "guard.allow"), ["*.{md,txt}", "a", "b"]);
  const defaults = await valueOf(world, "topics");
  await world.ok("config add topics 2024");
  assert.deepEqual(await valueOf(world, "topics"), [...defaults, "2024"]);
});

scenario("add keeps the entries of a list that is invalid or written twice", async (world) => {
  world.configure("ignore: [~/a, $CLIENTS/b]\nIgnore: ~/c\n");
  await world.ok("config add ignore ~/d");
  await world.ok("config remove ignore $CLIENTS/b");
  assert.deepEqual(await valueOf(world, "ignore"), ["~/a", "~/c", "~/d"]);
});

scenario("a list change that cannot be right is refused, and writes nothing", async (world) => {
  const settings = "ignore: [~/a]\nhybridProjects: [shop]\ntopics: {bugs: [crash]}\n";
  const path = world.configure(settings);
  for (
    const [args, message] of [
      ["add budget 1", "not a list"],
      ["add ignore", "Say what to add"],
      ["add ignore $CLIENTS", "Invalid ignore"],
      ["remove ignore ~/a ~/b", 'no entry "~/b"'],
      ["unset ignore ~/a", "config remove ignore"],
      ["remove hybridProjects shop", "every project"],
      ["add topics ideas", "is a map"],
    ]
  ) {
    const { code, err } = await world.run(`config ${args}`);
    assert.equal(code, 2, args);
    includes(err, message);
  }
  assert.equal(read(path), settings);
});

posixScenario("set and unset name what they drop, with a command that undoes it", async (world) => {
  for (const dropped of [["~/clients", "~/my work"], ["~/a,b"]]) {
    for (const args of ["set ignore ~/kept ~/new", "unset ignore"]) {
      world.configure(`ignore: ${JSON.stringify(["~/kept", ...dropped])}\n`);
      const { err } = await world.run(`config ${args}`);
      includes(err, ...dropped);
      if (args.startsWith("set")) excludes(err, "~/kept");
      const [, undo] = /run: carryover (.*)/.exec(err);
      await world.exec("sh", ["-c", `"$0" ${undo}`, world.executable]);
      includes(await valueOf(world, "ignore"), "~/kept", ...dropped);
    }
  }
});

scenario("status, the overview and doctor say that a checkout is ignored", async (world) => {
  const [shop, blog] = [await world.repo(), await world.repo("blog")];
  world.configure(`ignore: [${JSON.stringify(shop)}]\n`);
  for (const args of [["status"], [], ["doctor"]]) {
    includes((await world.run(args)).out, "This folder is ignored");
    excludes((await world.run(args, { cwd: blog })).out, "is ignored");
  }
  assert.equal((await world.json(["status", "--project", shop], { cwd: blog })).ignored, true);
  assert.equal((await world.json(["status", "--project", blog])).ignored, false);
});

scenario("a dry run and an import agree about sessions that are ignored since", async (world) => {
  const [shop, blog] = [await world.repo(), await world.repo("blog")];
  for (const [index, cwd] of [shop, blog].entries()) {
    const path = `${world.home}/.claude/projects/p${index}/s${index}.jsonl`;
    write(path, line(cwd, "user", `Rewrite exporter ${index}`));
    Deno.utimeSync(path, new Date("2026-01-01"), new Date("2026-01-01"));
  }
  await world.ok("import");
  world.configure(`ignore: [${JSON.stringify(shop)}]\n`);
  for (const [args, cwd] of [["import --dry-run", shop], ["import", blog]]) {
    const [{ known, ignored }] = (await world.json(args, { cwd })).hosts;
    assert.deepEqual({ known, ignored }, { known: 1, ignored: 1 }, args);
  }
});

scenario("a typed . or .. in ignore starts at the working folder", async (world) => {
  world.cwd = `${world.home}/code/shop`;
  write(`${world.cwd}/README.md`, "shop");
  await world.ok("config set ignore .");
  await world.ok("config add ignore ../blog .cache");
  assert.deepEqual(await valueOf(world, "ignore"), ["~/code/shop", "~/code/blog", ".cache"]);
});
