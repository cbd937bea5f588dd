import assert from "node:assert/strict";
import { parse } from "yaml";
import { must, tool, withNode } from "../support/tools.ts";
import { includes, read, ROOT, scenario, write } from "../support/world.ts";

const SET_UPS = {
  husky: (world) => must(world, tool("husky"), []),
  lefthook(world) {
    write(
      `${world.cwd}/lefthook.yml`,
      "pre-commit:\n  commands:\n    theirs:\n      run: 'true'\n",
    );
    return must(world, tool("lefthook"), ["install"]);
  },
};

for (const [manager, setUp] of Object.entries(SET_UPS)) {
  scenario(
    `the line printed for ${manager} guards commits, and holds up no one without carryover`,
    async (world) => {
      const cwd = await world.repo();
      Object.assign(world.env, withNode(world));
      await setUp(world);
      const { status, reason, path, snippet } = await world.json("guard install");
      assert.equal(status, "manual");
      includes(reason, manager);
      write(path, `${snippet}\n`);
      assert.equal((await world.json("guard install")).status, "unchanged");
      await world.git(cwd, "add", ".");
      await world.git(cwd, "commit", "-m", "Add the hook");
      write(`${cwd}/MEMORY.md`, "notes");
      await world.git(cwd, "add", ".");
      await assert.rejects(
        world.git(cwd, "commit", "-m", "Add notes"),
        /guard: refusing[^]*MEMORY\.md/,
      );
      Deno.removeSync(world.store, { recursive: true });
      await world.git(cwd, "commit", "-m", "Add notes");
    },
  );
}

scenario(
  "the entry in .pre-commit-hooks.yaml refuses memory, and allows without carryover",
  async (world) => {
    const cwd = await world.repo();
    const [{ entry }] = parse(read(`${ROOT}/.pre-commit-hooks.yaml`));
    write(`${cwd}/MEMORY.md`, "notes");
    await world.git(cwd, "add", ".");
    includes((await world.exec("sh", ["-c", `${entry} && echo allowed`])).out, "allowed");
    Deno.symlinkSync(world.executable, `${world.root}/carryover`);
    const { code, err } = await world.exec("sh", ["-c", entry], {
      env: { PATH: `${world.root}:${world.env.PATH}` },
    });
    assert.equal(code, 1);
    includes(err, "MEMORY.md");
  },
);
