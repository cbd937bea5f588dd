/** What came of a search hit: a command's outcome, the exchange's end, and the user's later words. */
import assert from "node:assert/strict";
import { inProcess } from "../../support/in_process.ts";
import { claudeSession, line } from "../../support/transcripts.ts";
import { excludes, includes, scenario, write } from "../../support/world.ts";

const OTHER_WORK = [
  ["Add a footer with the opening hours", "The footer shows the opening hours."],
  ["Translate the invoice template into Danish", "The invoice template is in Danish."],
  ["Why is the logo blurry on tablets?", "The logo is a small bitmap."],
].flat();

scenario("a command hit says how it ended, and unknown is not success", async (world) => {
  const memory = inProcess(world);
  const session = claudeSession(world, "a").user("Get the schema up to date")
    .tool("Bash", { command: "make migrate" }, "Exit code 2\nError: walrus table is locked", true)
    .tool("Bash", { command: "make seed" }, "seeded")
    .tool("Bash", { command: "make migrate 2>&1" }, "migrated");
  const call = { type: "tool_use", id: "cut", name: "Bash", input: { command: "make deploy" } };
  write(session.path, line(world.cwd, "assistant", [call]), { append: true });
  await memory.import();
  const search = (query) => memory.text("search", { query });
  includes(
    await search("migrate"),
    "claude-a:2 (agent, failed)",
    "Error: walrus table is locked",
    "Its last run in this session: ok (claude-a:5)",
  );
  includes(await search("walrus"), "From: make migrate");
  includes(await search("seed"), "(agent, ok)");
  includes(await search("deploy"), "(agent, outcome unknown)");
  includes(await memory.text("get", { id: "claude-a:1" }), ":2] tool, failed", "outcome unknown");
});

scenario("get reads on to the conclusion of a long exchange, within a budget", async (world) => {
  const memory = inProcess(world);
  const session = claudeSession(world, "a").user("Find out why the export is slow");
  for (let step = 0; step < 150; step++) {
    session.agent(`Looking at part ${step}. ${"detail ".repeat(40)}`)
      .tool("Bash", { command: `cat part${step}.ts` });
    if (step === 70) session.user("Leave the billing folder alone");
  }
  session.agent(`${"Findings. ".repeat(900)}The cause is a missing index.`);
  for (const [index, text] of OTHER_WORK.entries()) session[index % 2 ? "agent" : "user"](text);
  await memory.import();
  for (const id of ["claude-a:1", "claude-a:40"]) {
    const text = await memory.text("get", { id });
    includes(text, "export is slow", "billing folder", "messages left out)", "a missing index.");
    excludes(text, "logo");
    assert.ok(text.length < 12_000, `${text.length}`);
  }
});

for (
  const [reversal, answer] of [
    ["Actually, drop Redis and use Postgres", "Done."],
    ["The cache belongs in Postgres, which we already run", "Done."],
    ["Let's go with Postgres", "Replaced the Redis client with a table."],
    ["hmm, scrap that idea", "The Redis cache is gone."],
    [
      `${"The header needs a larger font on phones. ".repeat(30)}I no longer want Redis. ${
        "The sidebar needs wider margins. ".repeat(30)
      }`,
      "Done.",
    ],
  ]
) {
  const quoted = /I no longer want Redis/.exec(reversal)?.[0] ?? reversal;
  scenario(`a choice comes with its reversal: ${quoted}`, async (world) => {
    const memory = inProcess(world);
    await memory.converse("a", [
      "Where should the product cache live?",
      "We decided on Redis for the product cache.",
      ...OTHER_WORK,
      reversal,
      answer,
      "Remove the newsletter banner",
      "Removed the banner.",
    ]);
    const query = "what did we decide about the cache";
    const { results } = await memory.call("search", { query });
    const hit = results.find(({ id }) => id === "claude-a:2");
    for (const { later } of [hit, results.find(({ id }) => id === "claude-a:1")]) {
      assert.deepEqual(later?.map(({ id }) => id), ["claude-a:9"]);
    }
    includes(await memory.text("search", { query, limit: 1 }), "claude-a:9 (user, later)", quoted);
    const { later } = await memory.call("get", { id: hit.id });
    assert.deepEqual(later.map(({ id, answer }) => [id, answer.text]), [["claude-a:9", answer]]);
    includes(await memory.text("get", { id: hit.id }), quoted);
    includes(await memory.text("get", { id: later[0].id }), reversal.trim());
  });
}

scenario("the last of many changes of mind is quoted", async (world) => {
  const memory = inProcess(world);
  const changes = ["Redis", "Postgres", "files", "memory", "SQLite", "Redis", "Valkey"].flatMap(
    (store) => [`Actually keep the product cache in ${store} instead`, "Done."],
  );
  await memory.converse("a", [
    "Put the product cache in Memcached",
    "Done.",
    ...OTHER_WORK,
    ...changes,
    "no, no cache at all",
    "Done.",
  ]);
  includes(await memory.text("search", { query: "memcached" }), "no cache at all");
  const { later, moreLater } = await memory.call("get", { id: "claude-a:1" });
  assert.equal(later.at(-1).text, "no, no cache at all");
  assert.equal(later.length + moreLater.length, 8);
});

scenario("a reversal is seen by its answer, and in another word form", async (world) => {
  const memory = inProcess(world);
  const stories = {
    a: [
      "Which store should the job queue use?",
      "Let us use Redis for the job queue.",
      "Use Postgres for that.",
      "The job queue now lives in a table.",
    ],
    b: [
      "Какую базу взять для очереди?",
      "Для очереди берём Redis.",
      "Передумал: очередь делаем на Postgres",
      "OK",
    ],
  };
  for (const [id, [question, choice, reversal, answer]] of Object.entries(stories)) {
    const session = claudeSession(world, id);
    [question, choice, ...OTHER_WORK, reversal, answer]
      .forEach((text, index) => index % 2 ? session.agent(text) : session.user(text));
  }
  await memory.import();
  for (const id of ["claude-a:2", "claude-b:2"]) {
    includes(await memory.text("get", { id }), "Postgres");
  }
});
