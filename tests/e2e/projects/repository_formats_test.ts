/** What needs neither jj nor a new git. `tests/tools/` has the tests with those programs. */
import assert from "node:assert/strict";
import { inProcess } from "../../support/in_process.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { excludes, includes, read, scenario, write } from "../../support/world.ts";

scenario("reftable's placeholder is not shown as a stored session's branch", async (world) => {
  const memory = inProcess(world, { cwd: await world.repo() });
  claudeSession(world, "work", world.cwd, { gitBranch: "tax" }).user("Add the tax rules");
  await memory.import();
  const [stored] = world.files(/\/sessions\/.*\.jsonl$/);
  includes(read(stored), '"branch":"tax"');
  write(stored, read(stored).replace('"branch":"tax"', '"branch":".invalid"'));
  Deno.removeSync(`${world.store}/state/cache`, { recursive: true });
  for (const operation of ["sessions", "handoff", "brief"]) {
    const text = await memory.text(operation);
    includes(text, "Add the tax rules");
    excludes(text, ".invalid");
  }
});

const INCLUDED_REMOTES = {
  "a plain section": '[remote "origin"]\n\turl = https://example.com/team/shop.git\n',
  "a dotted section": "[remote.origin]\n\turl = https://example.com/team/shop.git\n",
  "a continued line": '[remote "origin"]\n\turl = https://example.com/\\\nteam/shop.git\n',
  "insteadOf":
    '[remote "origin"]\n\turl = work:shop.git\n[url "https://example.com/team/"]\n\tinsteadOf = work:\n',
};

scenario("an included remote is read as git reads it", async (world) => {
  const cwd = await world.repo();
  await world.git(cwd, "config", "includeIf.gitdir:work/shop/.path", `${world.root}/remote.inc`);
  for (const [form, text] of Object.entries(INCLUDED_REMOTES)) {
    write(`${world.root}/remote.inc`, text);
    assert.equal(
      await world.git(cwd, "ls-remote", "--get-url"),
      "https://example.com/team/shop.git",
    );
    const { project } = await inProcess(world, { cwd }).open();
    assert.equal(project.remote, "example.com/team/shop", form);
  }
});
