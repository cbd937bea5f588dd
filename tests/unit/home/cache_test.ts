/** What invalidates a cache: a changed source, a replaced session file, and other code. */
import assert from "node:assert/strict";
import { sourceHash } from "../../../scripts/build/bundle.ts";
import { storeBatch } from "../../../src/capture/dedupe/store_entries.ts";
import { digestOf } from "../../../src/handoff/digest/cache.ts";
import { CODE_ID } from "../../../src/home/cache/code_id.ts";
import { derivedCache, stampOfFiles } from "../../../src/home/cache/derived.ts";
import { openFold } from "../../../src/home/cache/folded.ts";
import { listState, statePath } from "../../../src/home/state.ts";
import { lessonsOf } from "../../../src/lessons/cached_lessons.ts";
import { storeAndLearn } from "../../../src/lessons/on_capture.ts";
import { PLACEHOLDER_BRANCH } from "../../../src/projects/checkout.ts";
import { readRenames } from "../../../src/projects/renames.ts";
import { NO_DEADLINE } from "../../../src/system/deadline.ts";
import { removeFile, writeAtomic } from "../../../src/system/files.ts";
import { recentSessions } from "../../../src/vault/sessions/recent.ts";
import { hookedMemory, replaceFile, withoutTimeLimits } from "../../support/cached_memory.ts";
import { claudeSession, line } from "../../support/transcripts.ts";
import { read, scenario, write } from "../../support/world.ts";

const asStored = (value) => JSON.parse(JSON.stringify(value));
const setTime = (path, milliseconds) => Deno.utimeSync(path, 1, new Date(milliseconds));

scenario("a derived cache is current until its sources or the code change", (world) => {
  const [source, path] = [write(`${world.root}/source`, "a"), `${world.root}/cache.json`];
  const current = () => derivedCache(path).current(stampOfFiles([source]));
  const derive = () => derivedCache(path).write({ text: read(source) }, stampOfFiles([source]));
  setTime(source, 5500);
  derive();
  assert.deepEqual(current(), { text: "a" });
  setTime(write(source, "b"), 6500);
  assert.deepEqual([current(), derivedCache(path).previous()], [undefined, { text: "a" }]);
  derive();
  write(path, read(path).replace(CODE_ID, "other code"));
  assert.deepEqual([current(), derivedCache(path).previous()], [undefined, undefined]);
  // An mtime in whole seconds may hide a second change for two seconds.
  setTime(source, Math.ceil(Date.now() / 1000) * 1000);
  derive();
  assert.equal(current(), undefined);
});

scenario(
  "the code's identity follows its source and its dependencies, and not its folder",
  (world) => {
    const hashOf = (folder, code, lock) => {
      write(`${world.root}/${folder}/src/a/b.ts`, code);
      write(`${world.root}/${folder}/deno.json`, "{}");
      write(`${world.root}/${folder}/deno.lock`, lock);
      return sourceHash(`${world.root}/${folder}`);
    };
    const first = hashOf("a", "1", "1");
    const others = [hashOf("b", "1", "1"), hashOf("a", "2", "1"), hashOf("a", "1", "2")];
    assert.deepEqual(others.map((hash) => hash === first), [true, false, false]);
  },
);

const FILLER = "x".repeat(400);
/** Each change to a file that has `a` and `FILLER` folded, and the lines that are read next. */
const CHANGES = {
  "is unchanged": [() => {}, []],
  "has grown": [(path) => write(path, "b\nunfinished", { append: true }), ["b"]],
  "is overwritten at the same size": [(path) => write(path, `b\n${FILLER}\n`), ["b", FILLER]],
  "is overwritten by a larger one": [(path) => write(path, `b${FILLER}y\nc\n`), [
    `b${FILLER}y`,
    "c",
  ]],
  "is replaced by a larger one with the same bytes before the offset": [
    (path) => writeAtomic(path, `b\n${FILLER}\nc\n`),
    ["b", FILLER, "c"],
  ],
  "has shrunk": [(path) => write(path, "a\n"), ["a"]],
};

for (const [name, [change, expected]] of Object.entries(CHANGES)) {
  scenario(`a fold reads what it has not seen of a file that ${name}`, (world) => {
    const path = write(`${world.root}/lines`, `a\n${FILLER}\n`);
    setTime(path, 5500);
    const first = openFold(path, undefined);
    assert.equal([...first.lines()].length, 2);
    const position = first.position();
    change(path);
    assert.deepEqual([...openFold(path, position).lines()].map(({ text }) => text), expected);
  });
}

/** A session on `main` about an otter, which ran `pnpm test`. Its last 256 bytes say none of that. */
async function captured(world) {
  const memory = hookedMemory(world, { cwd: await world.repo() });
  const session = claudeSession(world, "one", memory.cwd, { gitBranch: "main" })
    .user("Add the otter report to the page").tool("Bash", { command: "pnpm test" })
    .agent("All of that is done now. ".repeat(20));
  await memory.fire("stop", session.payload);
  const { context, project } = await memory.open();
  return { memory, context, project: project.id, session };
}

/** How to read each cache, and what it says before and after the session's file is replaced. */
const READERS = {
  digest: [
    async ({ context, project, session }) =>
      JSON.stringify(await digestOf(context, project, session.name)),
    /otter/,
    /heron/,
  ],
  recent: [
    async ({ context, project }) => (await recentSessions(context, project))[0].branch,
    /main/,
    /next/,
  ],
  "evidence and lessons": [
    async ({ context, project }) => (await lessonsOf(context, project))[0].text,
    /pnpm test/,
    /yarn test/,
  ],
  index: [
    async ({ memory }) =>
      `${(await memory.call("search", { query: "heron" })).results.length} found`,
    /0 found/,
    /1 found/,
  ],
};

const ENDINGS = { "the same size": "", "a larger size": '{"id":"end","at":1,"type":"end"}\n' };

for (const [cache, [ask, before, after]] of Object.entries(READERS)) {
  for (const [size, ending] of Object.entries(ENDINGS)) {
    scenario(
      `${cache}: a session file that is replaced at ${size} is read again`,
      async (world) => {
        using _ = withoutTimeLimits();
        const story = await captured(world);
        assert.match(await ask(story), before);
        const change = (text) =>
          text.replace("otter", "heron").replace("pnpm", "yarn").replace('"main"', '"next"') +
          ending;
        await replaceFile(world.files(/claude-one\.jsonl$/)[0], change);
        assert.match(await ask(story), after);
      },
    );
  }
}

/** Captures a fork that opens with `copied`, and gives the messages that were stored for it. */
async function forkFrom(world, memory, copied) {
  const fork = claudeSession(world, "fork", memory.cwd);
  write(fork.path, copied);
  await memory.fire("stop", fork.user("Now the mink").payload);
  return world.lines(/claude-fork\.jsonl$/).flatMap(({ text }) => text ?? []);
}

scenario("openings: a fork of a replaced session file is recognised", async (world, another) => {
  using _ = withoutTimeLimits();
  const { memory, session } = await captured(world);
  const elsewhere = another();
  const other = await captured(elsewhere);
  const [replacement] = elsewhere.files(/claude-one\.jsonl$/);
  await replaceFile(world.files(/claude-one\.jsonl$/)[0], () => read(replacement));
  const copied = read(other.session.path).replaceAll(other.memory.cwd, session.payload.cwd);
  assert.deepEqual(await forkFrom(world, memory, copied), ["Now the mink"]);
});

scenario(
  "openings: once deleted, they still know where a rewound session began again",
  async (world) => {
    using _ = withoutTimeLimits();
    const memory = hookedMemory(world, { cwd: await world.repo() });
    const session = claudeSession(world, "one", memory.cwd, { parentUuid: "root" });
    await memory.fire("stop", session.user("Add the otter report").payload);
    const restart = line(memory.cwd, "user", "Add the heron report", { parentUuid: "root" });
    write(session.path, restart, { append: true });
    await memory.fire("stop", session.payload);
    for (const { path } of listState(memory.env, "firstEntryIds")) removeFile(path);
    assert.deepEqual(await forkFrom(world, memory, restart), ["Now the mink"]);
  },
);

scenario("a new session leaves the other sessions' rows and the lessons cached", async (world) => {
  using _ = withoutTimeLimits();
  const { memory, context, project } = await captured(world);
  // Only an answer from the cache can have these words.
  for (const { path } of ["recent", "lessons"].flatMap((name) => listState(memory.env, name))) {
    write(path, read(path).replace('"main"', '"kept"').replaceAll("pnpm", "kept"));
  }
  await memory.fire("stop", claudeSession(world, "two", memory.cwd).user("Feed the heron").payload);
  assert.equal((await recentSessions(context, project))[1].branch, "kept");
  assert.match((await lessonsOf(context, project))[0].text, /kept test/);
});

scenario("the list of recent sessions is rebuilt as capture left it", async (world) => {
  const { memory, context, project, session } = await captured(world);
  const identity = (await memory.open()).project;
  const now = Date.now();
  const store = (...entries) =>
    storeBatch(context, identity, { start: { host: "claude", session: "one" }, entries });
  const rebuildsAs = async (branch, at) => {
    const rows = await recentSessions(context, project);
    for (const { path } of listState(memory.env, "recent")) removeFile(path);
    assert.deepEqual(asStored(await recentSessions(context, project)), asStored(rows));
    assert.deepEqual([rows[0].name, rows[0].branch, rows[0].at], [session.name, branch, at]);
  };
  // The clock is set back, and the latest time is then far from the end of the file.
  await store(
    { id: "a", at: now + 9000, type: "agent", text: "First" },
    { id: "b", at: now + 5000, type: "branch", branch: "export" },
    { id: "c", at: now + 6000, type: "agent", text: "Long. ".repeat(4000) },
    { id: "d", at: now + 7000, type: "agent", text: "Last" },
  );
  await rebuildsAs("export", now + 9000);
  await store({ id: "e", at: now + 4000, type: "branch", branch: "earlier", late: true });
  await rebuildsAs("export", now + 9000);
});

scenario("a new session is digested at once, as a reading of its file would", async (world) => {
  const { memory, context } = await captured(world);
  const { project } = await memory.open();
  const request = { id: "a", at: 1000, type: "user", text: "Fix the otter export", hash: "h" };
  const sessions = {
    plain: [
      request,
      { id: "b", at: 2000, type: "branch", branch: PLACEHOLDER_BRANCH },
      { id: "c", at: 3000, type: "plan", text: undefined },
      { id: "d", at: 4000, type: "tool", call: "1", name: "Bash", command: "npm test" },
      { id: "e", at: 5000, type: "result", call: "1", ok: false },
    ],
    undone: [request, { id: "b", at: 2000, type: "undo", from: "a", hash: "h" }],
  };
  for (const [session, entries] of Object.entries(sessions)) {
    const batch = { start: { host: "claude", session }, entries };
    await storeAndLearn({ ...context, isHook: false }, project, batch);
    const path = statePath(memory.env, "digest", project.id, `claude-${session}`);
    const cached = JSON.parse(read(path));
    removeFile(path);
    await digestOf(context, project.id, `claude-${session}`);
    assert.deepEqual(cached, JSON.parse(read(path)));
  }
});

scenario("renames that were cached on another branch are not followed", async (world) => {
  const top = await world.repo();
  const options = { checkout: { top }, cache: `${world.root}/renames.json`, deadline: NO_DEADLINE };
  await world.git(top, "switch", "-qc", "other");
  await world.git(top, "mv", "README.md", "Readme.txt");
  await world.git(top, "commit", "-qm", "Rename");
  for (const _ of ["from git", "from the cache"]) {
    assert.deepEqual(await readRenames(world.environment(), options), [[
      "README.md",
      "Readme.txt",
    ]]);
  }
  await world.git(top, "switch", "-q", "main");
  assert.deepEqual(await readRenames(world.environment(), options), []);
});

scenario("an old session that is resumed still counts for a repair", async (world) => {
  using _ = withoutTimeLimits();
  const { memory, context, project } = await captured(world);
  const open = (id) => claudeSession(world, id, memory.cwd).user("Build the otter report");
  const failed = ["a", "b"].map((id) =>
    open(id).tool(
      "Bash",
      { command: "npm test" },
      "Exit code 1\nnpm error Unsupported URL Type",
      true,
    )
  );
  const later = Array.from(
    { length: 10 },
    (_, n) => open(`later${n}`).tool("Bash", { command: "pnpm lint" }),
  );
  for (const { payload } of [...failed, ...later]) await memory.fire("stop", payload);
  for (const session of failed) {
    await memory.fire("stop", session.tool("Bash", { command: "pnpm test" }).payload);
  }
  assert.equal(
    (await lessonsOf(context, project))[0].text,
    "use `pnpm test`, not `npm test`",
  );
});
