/** `ignore` and `capture` hold for each turn, by where and when it happened. */
import assert from "node:assert/strict";
import { runHookWhileOff } from "../../../src/events/dispatch.ts";
import { findHost } from "../../../src/hosts/catalog.ts";
import { openContext } from "../../../src/hosts/open_context.ts";
import { removeTree } from "../../../src/system/files.ts";
import { inProcess } from "../../support/in_process.ts";
import { dashed } from "../../support/samples.ts";
import { line } from "../../support/transcripts.ts";
import { excludes, includes, pause, read, scenario, write } from "../../support/world.ts";

/** Lets the file system's clock move on, so that the order of two steps shows in their times. */
const tick = () => pause(25);
/** A time of a whole second would stand for all of that second. */
const now = () => new Date().toISOString().replace(".000Z", ".001Z");
const json = (record) => `${JSON.stringify(record)}\n`;

/** A home with the project shop and the folder clients, and ways to work in it. */
async function setUp(world) {
  const [shop, clients] = [await world.repo("shop"), await world.repo("clients")];
  const memory = inProcess(world, { cwd: shop });
  const edit = async (settings) => {
    await tick();
    world.configure(settings);
    await tick();
  };
  /** Edits the settings and runs a command. */
  const set = async (settings) => {
    await edit(settings);
    await openContext(memory.env);
  };
  const hooksOf = (host, payload) => ({
    fire: (event, more) => memory.hook(event, host, { ...payload, ...more }),
    async fireWhileOff(event, more) {
      const call = { event, registered: findHost(host), payload: { ...payload, ...more } };
      await tick();
      await runHookWhileOff(await openContext(memory.env), call);
      await tick();
    },
  });
  const claude = (id = "s", path = `${world.home}/.claude/projects/p/${id}.jsonl`, every = {}) => {
    const session = {
      path,
      cwd: shop,
      ...hooksOf("claude", { session_id: id, transcript_path: path }),
      in: (cwd) => Object.assign(session, { cwd }),
      raw: (text) => (write(path, text, { append: true }), session),
      add: (role, content, more) =>
        session.raw(line(session.cwd, role, content, { timestamp: now(), ...every, ...more })),
      talk: (text) => session.add("user", `Ask ${text}`).add("assistant", `Answer ${text}`),
      call: (id, name, input) => session.add("assistant", [{ type: "tool_use", id, name, input }]),
      fail: (id, content) =>
        session.add("user", [{ type: "tool_result", tool_use_id: id, content, is_error: true }]),
    };
    return session;
  };
  const importAll = async () => {
    await tick();
    return await memory.import();
  };
  const ignoreClients = `ignore: ["${clients}"]`;
  return { shop, clients, memory, edit, set, hooksOf, claude, importAll, ignoreClients };
}

const talks = (...texts) => texts.flatMap((text) => [`Ask ${text}`, `Answer ${text}`]);
const projectsOf = (world) =>
  world.files(/project\.json$/).map((path) => JSON.parse(read(path)).name);

/** Checks what is stored, and that an import without cursors or caches adds nothing to it. */
async function assertStored(world, { importAll }, said) {
  assert.deepEqual(world.said(), said);
  for (const folder of ["cursors", "cache", "contexts", "queue"]) {
    removeTree(`${world.store}/state/${folder}`);
  }
  await importAll();
  assert.deepEqual(world.said(), said);
  excludes(world.stored(), "SECRET");
}

const ROUTES = {
  "a hook": (session) => session.fire("stop", { cwd: session.cwd }),
  "import": (_, { importAll }) => importAll(),
  "import of a path": (session, { memory }) => memory.import(session.path),
};

for (const [route, capture] of Object.entries(ROUTES)) {
  const test = (name, body) =>
    scenario(`${name}, by ${route}`, async (world) => {
      const home = await setUp(world);
      const session = home.claude();
      const said = await body(session, home, world);
      await capture(session, home);
      await assertStored(world, home, said);
      assert.deepEqual(projectsOf(world), ["shop"]);
    });

  test(
    "a session that begins in an ignored folder keeps only what follows",
    async (session, home) => {
      await home.set(home.ignoreClients);
      session.raw(json({ type: "queue-operation", operation: "enqueue", content: "SECRET first" }));
      session.in(home.clients).add("user", "SECRET", { gitBranch: "SECRET-branch" });
      session.in(home.shop).add("assistant", "The answer to SECRET").talk("later");
      return talks("later");
    },
  );

  test("a visit to an ignored folder is left out", async (session, home) => {
    await home.set(home.ignoreClients);
    session.talk("before").in(`${home.clients}/gone`).talk("SECRET").in(home.shop).talk("after");
    return talks("before", "after");
  });

  test(
    "a session that ends in an ignored folder is filed where it began",
    async (session, home) => {
      await home.set(home.ignoreClients);
      session.talk("before").in(home.clients).talk("SECRET");
      return talks("before");
    },
  );

  test("a folder stays out for the time in which it was ignored", async (session, home) => {
    session.talk("before");
    await home.set(home.ignoreClients);
    session.in(home.clients).talk("SECRET");
    await home.set("");
    session.in(home.shop).talk("after");
    return talks("before", "after");
  });

  test(
    "calls into an ignored folder are left out with their results",
    async (session, home, world) => {
      await home.set(`ignore: ["${home.clients}", "~/my diary"]`);
      session.talk("before");
      const calls = [
        ["Bash", { command: "make SECRET", workdir: home.clients }],
        ["Bash", { command: "cd .. && cd clients && make SECRET" }],
        ["Bash", { command: "git -C ../clients commit -m SECRET" }],
        ["Bash", { command: 'python3 "$HOME/my diary/SECRET.py"' }],
        ["Edit", { file_path: `${home.clients}/SECRET.md` }],
      ];
      calls.forEach(([name, input], id) => session.call(`c${id}`, name, input));
      await session.fire("stop");
      calls.forEach((_, id) => session.fail(`c${id}`, "error: SECRET failed"));
      session.call("own", "Bash", { command: "make src/all" }).fail("own", "error: no rule");
      await session.fire("stop");
      const types = world.entries().map(({ type }) => type);
      assert.deepEqual(types, ["session", "user", "agent", "tool", "result", "error"]);
      return [...talks("before"), "error: no rule"];
    },
  );

  test("what was said before capture went off is kept, and no more", async (session, home) => {
    session.talk("before");
    await home.set("capture: off");
    session.talk("SECRET").add("user", "SECRET question");
    await home.set("capture: full");
    session.add("assistant", "The answer to SECRET").talk("after");
    return talks("before", "after");
  });

  test("edits by hand are dated by the file", async (session, home) => {
    session.talk("before");
    await home.edit("capture: off");
    await session.talk("SECRET").fire("stop");
    session.talk("SECRET again");
    await home.edit("");
    session.talk("after");
    return talks("before", "after");
  });

  test(
    "an old file that is moved into place counts from the move",
    async (session, home, world) => {
      const saved = write(`${world.store}/saved.yaml`, "capture: full");
      await home.set("capture: off");
      await tick();
      session.talk("SECRET");
      await tick();
      Deno.renameSync(saved, `${world.store}/config.yaml`);
      await home.memory.call("brief");
      await tick();
      session.talk("after");
      return talks("after");
    },
  );

  test("settings that are mended hold from the time of the fault", async (session, home) => {
    await home.set("captrue: off");
    session.talk("SECRET");
    await home.set("capture: off");
    await home.set("");
    session.talk("after");
    return talks("after");
  });

  test("a damaged history counts as capture off", async (session, home, world) => {
    await home.set("capture: off");
    session.talk("SECRET");
    write(`${world.store}/state/consent/settings.jsonl`, '{"capt');
    await home.set("");
    session.talk("after");
    return talks("after");
  });

  test("text and errors stay out for the time in which they were", async (session, home) => {
    await home.set("capture: metadata");
    session.talk("SECRET").call("a", "Bash", { command: "make SECRET" });
    await session.fire("stop");
    await home.set("captureErrors: false");
    session.fail("a", "error: SECRET").talk("between").call("b", "Bash", { command: "make" });
    await home.set("");
    session.fail("b", "error: SECRET").add("user", "SECRET", { isCompactSummary: true });
    session.call("c", "Bash", { command: "make all" }).fail("c", "error: no rule");
    return [...talks("between"), "error: no rule"];
  });

  test("nothing that retells a left-out turn is stored", async (session, home) => {
    session.talk("before").add("user", "An early summary", { isCompactSummary: true });
    await home.set("capture: off");
    session.talk("SECRET");
    await home.set("");
    await session.talk("after").fire("stop");
    session.raw(json({ type: "ai-title", aiTitle: "SECRET", sessionId: "s" }))
      .add("user", "SECRET", { isCompactSummary: true })
      .call("t", "TodoWrite", { todos: [{ content: "SECRET", status: "pending" }] })
      .call("p", "ExitPlanMode", { plan: "SECRET" });
    return [...talks("before"), "An early summary", ...talks("after")];
  });

  test("a run with CARRYOVER_OFF=1 stays out when it is resumed", async (session) => {
    await session.fireWhileOff("session-start");
    await session.talk("SECRET").fireWhileOff("stop");
    session.talk("SECRET, and then killed");
    await tick();
    await session.fire("session-start", { source: "resume" });
    await tick();
    session.talk("after");
    return talks("after");
  });
}

scenario("the forks and subagents of a run with CARRYOVER_OFF=1 keep it out too", async (world) => {
  const home = await setUp(world);
  const [session, beside] = [home.claude(), home.claude("beside")];
  await session.fireWhileOff("session-start");
  session.talk("SECRET");
  beside.talk("beside");
  const sidechain = { isSidechain: true, agentId: "a", sessionId: "s" };
  home.claude("agent-a", undefined, sidechain).talk("SECRET");
  await session.fireWhileOff("stop");
  await home.claude("fork").raw(read(session.path)).talk("forked").fire("stop");
  const { leftOut } = await home.importAll();
  assert.deepEqual(leftOut, [{ reason: "hooksOff", turns: 6, sessions: 3 }]);
  await assertStored(world, home, talks("beside", "forked"));
});

scenario(
  "the queue waits while capture is off, and then keeps the earlier turns",
  async (world) => {
    const home = await setUp(world);
    const session = home.claude();
    await session.fire("session-start");
    session.talk("before");
    await home.set("capture: off");
    session.talk("SECRET");
    home.memory.clock.now = Date.now() + 2 * 86_400_000;
    await home.memory.call("brief");
    assert.deepEqual(world.said(), []);
    home.memory.clock.now = undefined;
    await home.set("");
    await home.memory.call("brief");
    await assertStored(world, home, talks("before"));
  },
);

scenario("a hook's own copy of an answer follows its prompt", async (world) => {
  const home = await setUp(world);
  const session = home.claude();
  await home.set("capture: off");
  session.add("user", "SECRET");
  await home.set("");
  await session.fire("stop", { last_assistant_message: "SECRET" });
  const bare = home.hooksOf("claude", { session_id: "no-transcript" });
  await home.set("capture: off");
  await bare.fire("prompt", { prompt: "SECRET" });
  await home.set("");
  await bare.fire("stop", { last_assistant_message: "SECRET" });
  await bare.fire("prompt", { prompt: "Ask after" });
  await bare.fire("stop", { last_assistant_message: "Answer after" });
  await assertStored(world, home, talks("after"));
});

scenario(
  "a plugin that sends the whole conversation stores only what is allowed",
  async (world) => {
    const home = await setUp(world);
    const messages = [];
    const talk = (text) =>
      [["user", `Ask ${text}`], ["assistant", `Answer ${text}`]].forEach(([role, text]) => {
        const id = `m${messages.length}`;
        const time = { created: Date.now(), completed: Date.now() };
        messages.push({ info: { id, role, time }, parts: [{ id: `p${id}`, type: "text", text }] });
      });
    await home.set("capture: off");
    talk("SECRET");
    await home.set("");
    talk("after");
    await home.memory.hook("stop", "opencode", {
      session_id: "s",
      messages,
      info: { title: "SECRET" },
    });
    await assertStored(world, home, talks("after"));
  },
);

/** A session of Cursor, whose transcript states neither times nor folders. */
function cursorSession(world, { shop, hooksOf }) {
  const path = `${world.home}/.cursor/projects/${dashed(shop)}/agent-transcripts/c/c.jsonl`;
  const hooks = hooksOf("cursor", { conversation_id: "c", transcript_path: path });
  const add = (role, text) =>
    write(path, json({ role, message: { content: [{ type: "text", text }] } }), { append: true });
  const talk = (text) => [add("user", `Ask ${text}`), add("assistant", `Answer ${text}`)];
  const turn = async (text, workspace_roots = [shop]) => {
    await hooks.fire("prompt", { prompt: `Ask ${text}`, workspace_roots });
    await tick();
    talk(text);
    await tick();
    await hooks.fire("stop", { workspace_roots });
  };
  return { talk, turn, stop: () => hooks.fire("stop", { workspace_roots: [shop] }) };
}

scenario("turns without times are dated by the hooks around them", async (world) => {
  const home = await setUp(world);
  const session = cursorSession(world, home);
  await session.turn("before");
  await home.edit("capture: off");
  await session.turn("SECRET");
  await home.edit(home.ignoreClients);
  await session.turn("between");
  await session.turn("SECRET, in a window with both", [home.shop, home.clients]);
  await session.turn("after");
  assert.deepEqual([...new Set(world.said())], talks("before", "between", "after"));
  await assertStored(world, home, world.said());
});

scenario("turns without times are dated by config set, where no hook ran", async (world) => {
  const home = await setUp(world);
  const session = cursorSession(world, home);
  await session.turn("first");
  session.talk("before");
  await world.ok("config set capture off");
  await tick();
  session.talk("SECRET");
  await world.ok("config set capture full");
  session.talk("after");
  await session.stop();
  await assertStored(world, home, talks("first", "before", "after"));
});

scenario(
  "hosts without hooks or times keep only sessions that lie outside the period",
  async (world) => {
    const home = await setUp(world);
    await home.memory.call("brief");
    const save = (sessionId, ...texts) => {
      const history = talks(...texts).map((content, index) => ({
        message: { role: index % 2 ? "assistant" : "user", content },
      }));
      const session = { sessionId, workspaceDirectory: home.shop, title: texts.at(-1), history };
      write(`${world.home}/.continue/sessions/${sessionId}.json`, JSON.stringify(session));
    };
    await tick();
    save("a", "before");
    save("b", "begun");
    const aider = `${home.shop}/.aider.chat.history.md`;
    write(aider, "# aider chat started at 2020-01-01 10:00:00\n\n");
    await home.set("capture: off");
    save("b", "begun", "SECRET");
    write(aider, "#### SECRET\n\nSECRET\n", { append: true });
    await home.set("");
    save("c", "after");
    await tick();
    await home.memory.call("brief");
    await assertStored(world, home, [...talks("before"), "before", ...talks("after"), "after"]);
  },
);

function codexSession(world, id, cwd, header = {}) {
  const path = `${world.home}/.codex/sessions/2026/01/01/rollout-${id}.jsonl`;
  const add = (type, payload) =>
    write(path, json({ timestamp: now(), type, payload }), { append: true });
  add("session_meta", { id, cwd, ...header });
  const talk = (text, folder = cwd) => {
    add("event_msg", { type: "user_message", message: `Ask ${text}` });
    add("turn_context", { cwd: folder });
    add("event_msg", { type: "agent_message", message: `Answer ${text}` });
  };
  return { add, talk };
}

scenario("Codex is followed into the folder in which it is resumed", async (world) => {
  const home = await setUp(world);
  await home.set(home.ignoreClients);
  const session = codexSession(world, "a", home.shop);
  session.talk("before");
  session.talk("SECRET", home.clients);
  codexSession(world, "b", home.shop, { forked_from_id: "a", history_base: {} })
    .add("compacted", { message: "SECRET" });
  await home.importAll();
  await assertStored(world, home, talks("before"));
});

scenario("a rollback by count still counts the prompts that were left out", async (world) => {
  const home = await setUp(world);
  const session = codexSession(world, "a", home.shop);
  session.talk("before");
  await home.set("capture: off");
  session.talk("SECRET");
  await home.set("");
  session.talk("undone");
  session.add("event_msg", { type: "thread_rolled_back", num_turns: 2 });
  await home.importAll();
  await assertStored(world, home, talks("before"));
});

scenario(
  "a session that pi forks out of an ignored folder keeps only its own turns",
  async (world) => {
    const home = await setUp(world);
    await home.set(home.ignoreClients);
    const say = (id, parentId, text) =>
      json({
        type: "message",
        id,
        parentId,
        timestamp: now(),
        message: { role: "user", content: text },
      });
    const header = (id, cwd, more) => json({ type: "session", id, cwd, timestamp: now(), ...more });
    const folder = `${world.home}/.pi/agent/sessions/p`;
    const copied = say("1", null, "SECRET");
    const parentSession = write(`${folder}/a.jsonl`, header("a", home.clients) + copied);
    await tick();
    write(
      `${folder}/b.jsonl`,
      header("b", home.shop, { parentSession }) + copied + say("2", "1", "Own"),
    );
    await home.importAll();
    await assertStored(world, home, ["Own"]);
  },
);

scenario("a visit to a deleted worktree of an ignored repository is left out", async (world) => {
  const home = await setUp(world);
  const worktree = `${world.root}/far/tree`;
  await world.git(home.clients, "worktree", "add", "-q", worktree);
  removeTree(worktree);
  await home.set(home.ignoreClients);
  home.claude().talk("before").in(worktree).talk("SECRET").in(home.shop).talk("after");
  await home.importAll();
  await assertStored(world, home, talks("before", "after"));
});

scenario("import says what it left out, and still takes earlier history", async (world) => {
  const home = await setUp(world);
  home.claude("old").talk("before");
  await world.ok("config set capture off");
  home.claude("a").talk("SECRET").talk("SECRET");
  home.claude("b").talk("SECRET");
  await world.ok("config set capture full");
  const told = "Left out 6 turns in 2 sessions: capture was off at the time.";
  for (const command of ["import --dry-run", "import", "import"]) {
    includes(await world.ok(command), told, "2 ignored: all its turns were left out");
  }
  await world.ok("gc");
  await assertStored(world, home, talks("before"));
  // Deleting the history is how a person changes their mind.
  removeTree(`${world.store}/state/consent`);
  assert.equal((await home.importAll()).entries, 6);
});

scenario(
  "a session that opens with a summary of another keeps only its own turns",
  async (world) => {
    const home = await setUp(world);
    await home.set("capture: off");
    await home.set("");
    await home.claude().add("user", "SECRET", { isCompactSummary: true }).talk("after").fire(
      "stop",
    );
    await assertStored(world, home, talks("after"));
  },
);
