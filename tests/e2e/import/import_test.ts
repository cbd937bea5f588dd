import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { dashed, layHistory, sample } from "../../support/samples.ts";
import { line } from "../../support/transcripts.ts";
import { excludes, includes, read, scenario, snapshot, write } from "../../support/world.ts";

scenario("a transcript given by path is recognised wherever it lies", async (world) => {
  await world.repo();
  const files = {
    claude: "claude/transcript.jsonl",
    codex: "codex/transcript.jsonl",
    gemini: "gemini/transcript.jsonl",
    qwen: "qwen/transcript.jsonl",
    copilot: "copilot/transcript.jsonl",
    opencode: "opencode/transcript.export.json",
    cline: "cline/transcript.messages.json",
    continue: "continue/transcript.json",
  };
  Object.values(files).forEach((name, index) =>
    write(`${world.root}/loose/${index}.${name.split(".").at(-1)}`, sample(world, name))
  );
  await world.ok(["import", `${world.root}/loose`]);
  assert.deepEqual(
    (await world.json("sessions")).sessions.map(({ host }) => host).sort(),
    Object.keys(files).sort(),
  );
  for (const path of [write(`${world.root}/junk.jsonl`, "junk\n"), `${world.root}/absent`]) {
    const { code, err } = await world.run(["import", path]);
    assert.equal(code, 1);
    includes(err, path);
  }
});

scenario(
  "a session is filed by its own folder, then its path, the caller, a hint, or as unfiled",
  async (world) => {
    const caller = await world.repo("caller");
    const [recorded, encoded] = [await world.repo("recorded"), await world.repo("en-coded.v2")];
    const transcript = (name, cwd, folder = "loose") =>
      write(`${world.root}/${folder}/${name}.jsonl`, line(cwd, "user", name));
    const projects = `projects/-${dashed(encoded)}`;
    const filed = async (path, cwd, ...flags) =>
      (await world.json(["import", path, ...flags], { cwd })).projects[0];
    const idOf = async (cwd) => (await world.json("project", { cwd })).id;
    assert.equal(
      await filed(transcript("a", recorded, projects), caller, "--project", "hinted"),
      await idOf(recorded),
    );
    assert.equal(await filed(transcript("b", undefined, projects), caller), await idOf(encoded));
    assert.equal(await filed(transcript("c"), caller), await idOf(caller));
    assert.equal(
      await filed(transcript("d"), world.home, "--project", "recorded"),
      await idOf(recorded),
    );
    assert.equal(await filed(transcript("e"), world.home), "unfiled");
    assert.equal(await filed(transcript("f", world.home), caller), "unfiled");
  },
);

scenario(
  "Markdown notes become records of origin import, and the originals stay",
  async (world) => {
    const repo = await world.repo();
    const notes = {
      "MEMORY.md": "# Notes\nThe cache is warm.",
      "memory/a.md": "# Notes\nThe queue is cold.",
      "memory/b.md":
        "---\nname: Terse replies\ndescription: how to answer\ntype: feedback\n---\nNo summaries.",
      ".agents/plans/launch.md": "# Launch\n- [ ] ship",
    };
    for (const [name, text] of Object.entries(notes)) write(`${repo}/${name}`, text);
    await world.context("session-start", {});
    assert.equal((await world.json("import")).records, 0);
    const args = "import MEMORY.md memory .agents/plans";
    assert.deepEqual([(await world.json(args)).records, (await world.json(args)).records], [4, 0]);
    assert.deepEqual((await world.json("list")).records.map(({ kind }) => kind).sort(), [
      "fact",
      "fact",
      "plan",
      "preference",
    ]);
    const brief = await world.ok("brief");
    includes(brief, "1 of 1 tasks open", "No summaries.", ", import]");
    excludes(brief, ", person]");
    for (const [name, text] of Object.entries(notes)) assert.equal(read(`${repo}/${name}`), text);
  },
);

scenario(
  "--dry-run shows the account and each session's project, and writes nothing",
  async (world) => {
    await world.repo();
    layHistory(world, { host: "roo", name: "roo/expect-history.json" });
    const { path } = layHistory(world, { host: "zed", name: "zed/expect-history.json" });
    // Every reader of a database notes itself in this file.
    const skipped = [`${path.slice(world.home.length + 1)}-shm`];
    const before = snapshot(world.home, skipped);
    const shown = await world.ok("import --dry-run");
    assert.match(shown, /^roo +1 +1 +0 +0 +0$/m);
    assert.match(shown, /^shop +\S+ +roo-s +its folder +~\/.+\/Code\//m);
    assert.match(shown, /^zed +1 +1 +0 +0 +0$/m);
    assert.deepEqual(snapshot(world.home, skipped), before);
    includes(await world.ok("import"), shown.split("\n\n")[0]);
  },
);

scenario(
  "work in a host without hooks reaches the next session start, and search",
  async (world) => {
    await world.repo();
    await world.ok("brief");
    const { said } = layHistory(world, { host: "zed", name: "zed/expect-history.json" });
    includes(await world.context("session-start", { session_id: "next" }), said[0]);
    layHistory(world, { host: "crush", name: "crush/expect-history.json" });
    includes(await world.ok("search tabs"), "crush");
    assert.deepEqual(world.journal().filter(({ error }) => error), []);
  },
);

scenario("a line that a hook passed over is named by every import", async (world) => {
  await world.repo();
  const [first, last] = ["Round the tax", "Now the totals"].map((text) =>
    line(world.cwd, "user", text)
  );
  const path = write(`${world.home}/.claude/projects/shop/s.jsonl`, `${first}{"type":"us\n${last}`);
  await world.hook("stop", "claude", { session_id: "s", transcript_path: path, cwd: world.cwd });
  includes(world.stored(), "Round the tax", "Now the totals");
  for (const command of ["import --dry-run", "import", "import"]) {
    includes(
      await world.ok(command),
      "claude-s lacks 1 part that could not be read, in ~/.claude/projects/shop/s.jsonl",
    );
  }
});

scenario("a transcript that was archived is accounted for, with what to do", async (world) => {
  await world.repo();
  const path = write(`${world.root}/old/s.jsonl.gz`, "");
  Deno.writeFileSync(path, gzipSync(line(world.cwd, "user", "Round the tax")));
  includes(await world.ok(["import", `${world.root}/old`]), "1 ignored: it is compressed: unpack");
  const { code, err } = await world.run(["import", path]);
  assert.equal(code, 1);
  includes(err, path, "unpack it first");
});

scenario("an import leaves the latest work in the project's brief file", async (world) => {
  const cwd = await world.repo();
  await world.install("aider", "local");
  const { id } = await world.json("project", { cwd });
  const briefFile = `${world.home}/.carryover/state/briefs/${id}.md`;
  const briefBefore = read(briefFile);
  const request = "Rewrite the invoice exporter";
  const transcript = write(`${world.root}/loose/a.jsonl`, line(cwd, "user", request));
  await world.ok(["import", transcript, "--dry-run"], { cwd });
  assert.equal(read(briefFile), briefBefore);
  await world.ok(["import", transcript], { cwd });
  includes(read(briefFile), request);
  // An import that was killed after its last session left the earlier file.
  write(briefFile, briefBefore);
  await world.ok(["import", transcript], { cwd });
  includes(read(briefFile), request);
});
