/** Text is redacted before it is clipped: no rule recognises the first half of a key. */
import assert from "node:assert/strict";
import { diagnose } from "../../../src/doctor/doctor.ts";
import { LIMITS } from "../../../src/system/limits.ts";
import { inProcess } from "../../support/in_process.ts";
import { startServer } from "../../support/mcp.ts";
import { switching } from "../../support/memory_tools.ts";
import { steps, storyOf } from "../../support/story.ts";
import { slowLine, teammate } from "../../support/team.ts";
import { excludes, includes, scenario, write } from "../../support/world.ts";
import { storableText } from "../../../src/capture/storable.ts";
import { claudeSession } from "../../support/transcripts.ts";

const { answer, call, commit, edit, fail, record, run, todos } = steps;

// Assembled here, so that no scanner takes this file for a leak.
const KEY_START = "ghp_";
const KEY = KEY_START + "Zq7x".repeat(9);
const filler = (length) => "la ".repeat(length).slice(0, length);

/** Text in which `limit` falls 18 characters into a key. The key's mark fits before the limit. */
const straddling = (limit, start = "") =>
  `${start}${filler(limit - 19 - start.length)} ${KEY} ${filler(60)}end`;

/** The ellipsis beside the mark shows that the text was clipped where the key stood. */
function assertClippedAtMark(texts) {
  for (const [name, text] of Object.entries(texts)) {
    assert.match(text?.slice(-40) ?? "", /\[redacted\][ la]*…$/, name);
  }
}

scenario("no field of a session keeps half of a key", async (world) => {
  const story = await storyOf(world);
  await story.session([
    "Add CSV export to the invoices page",
    record({ type: "custom-title", customTitle: straddling(300) }),
    run(straddling(2048, "echo ")),
    fail("npm test", straddling(300, "Error: ")),
    commit(straddling(200)),
    edit(straddling(512)),
    todos([straddling(300), "pending"]),
    call("ExitPlanMode", { plan: straddling(LIMITS.message) }),
    call(straddling(128), {}),
    call(
      "AskUserQuestion",
      { questions: [{ question: straddling(300) }] },
      `User has answered your questions: "${straddling(300)}"="Yes".`,
    ),
    answer(straddling(LIMITS.message)),
  ]);
  const entries = world.entries();
  const textOf = (type) => entries.find((entry) => entry.type === type)?.text;
  assertClippedAtMark({
    title: textOf("title"),
    command: entries.find(({ command }) => command)?.command,
    error: textOf("error"),
    commit: textOf("commit"),
    path: entries.find(({ paths }) => paths)?.paths[0],
    todo: entries.find(({ items }) => items)?.items[0].text,
    plan: textOf("plan"),
    tool: entries.find(({ name }) => name?.startsWith("la "))?.name,
    question: entries.find(({ question }) => question)?.question,
    answer: textOf("agent"),
  });
  excludes(world.stored(), KEY_START);
});

scenario("neither end of a long prompt keeps half of a key", async (world) => {
  const half = LIMITS.message / 2;
  const ending = `${KEY} ${filler(half - 24)}`;
  // The second prompt is too long to be redacted whole, so only its ends are read.
  for (const [index, middle] of [filler(300), filler(9 * LIMITS.message)].entries()) {
    await inProcess(world).converse(`long-${index}`, [`${straddling(half)} ${middle} ${ending}`]);
  }
  const prompts = world.said();
  assert.equal(prompts.length, 2);
  for (const prompt of prompts) {
    assert.match(prompt.slice(half - 40, half + 40), /\[redacted\][ la]*\[…\][ la]*\[redacted\]/);
  }
  excludes(world.stored(), KEY_START, "Zq7x");
});

scenario("no title of an imported record keeps half of a key", async (world) => {
  const memory = switching(world);
  const observations = [
    { title: straddling(260, "Titled "), content: "Short" },
    { title: "", content: straddling(120, "Untitled ") },
  ].map((fields, id) => ({ id, session_id: "s", type: "decision", project: "shop", ...fields }));
  const paths = [write(`${world.root}/engram.json`, JSON.stringify({ observations }))];
  await memory.from("engram", { paths });
  const titles = Object.values(await memory.records()).map(({ title }) => title).sort();
  assertClippedAtMark({ given: titles[0], firstSentence: titles[1] });
  excludes(world.stored(), KEY_START);
});

scenario("a title that is made from a record's text keeps no half of a key", async (world) => {
  const memory = switching(world);
  // The first sentence is the title. When that title is taken, the whole text is clipped instead.
  for (const body of ["Deploys need a key. Ask.", straddling(300, "Deploys need a key. ")]) {
    await world.ok(["remember", body]);
  }
  const titles = Object.values(await memory.records()).map(({ title }) => title).sort();
  assertClippedAtMark({ title: titles[1] });
  excludes(world.stored(), KEY_START);
});

scenario("a hook's error in the journal keeps no half of a key", async (world) => {
  const start = 'Unknown event in "hook ';
  await world.run(["hook", straddling(600, start).slice(start.length)]);
  assertClippedAtMark({ error: world.journal()[0].error });
});

scenario("a message of doctor keeps no half of a key", async (world) => {
  const memory = inProcess(world);
  const messageFor = async (error) => {
    const entry = { at: Date.now(), host: "claude", event: "stop", error };
    write(`${world.store}/state/journal/claude.jsonl`, `${JSON.stringify(entry)}\n`);
    const checks = await diagnose((await memory.open()).context);
    return checks.find(({ id }) => id === "hooks.errors").message;
  };
  const start = (await messageFor("SLOT")).indexOf("SLOT");
  assertClippedAtMark({ message: await messageFor(straddling(1200 - start)) });
});

scenario("hooks send a server no half of a key", async (host, another) => {
  const requests = [];
  await using line = slowLine(await startServer(host), (sent) => (requests.push(sent), 0));
  const machine = another();
  machine.configure(`mode: remote\nurl: ${line.url}\n`);
  const client = await teammate(machine);
  const session = { session_id: "s", transcript_path: write(`${machine.root}/s.jsonl`, "") };
  const fail = (command, error) =>
    client.hook("post-tool", "claude", {
      ...session,
      hook_event_name: "PostToolUseFailure",
      tool_name: "Bash",
      tool_input: { command },
      error: `Exit code 1\n${error}`,
    });
  const prompt = straddling(LIMITS.queryCharacters, "Fix ");
  await client.hook("prompt", "claude", { ...session, prompt });
  await fail(straddling(2048, "npm test "), straddling(300, "Error: "));
  await fail(straddling(LIMITS.message, "npm test "), "Error: no tests");
  const clipped = requests.flatMap((sent) => sent.match(/"[^"]*\[redacted\][ la]*…"/g) ?? []);
  const lengths = clipped.map((quoted) => new TextEncoder().encode(JSON.parse(quoted)).length);
  for (const limit of [LIMITS.queryCharacters, 2048, 300, LIMITS.message]) {
    assert.ok(lengths.some((length) => Math.abs(length - limit) < 3), `${limit} in ${lengths}`);
  }
  excludes(requests.join(), KEY_START);
});

scenario("a private block hides its text, however long the prompt is", async (world) => {
  const memory = switching(world);
  await memory.converse("long", [`Look <private>${filler(300_000)} HIDDEN</private> and fix it`]);
  const padding = filler(LIMITS.message * 4 - 40);
  await memory.converse("key", [`<private>${padding}</private> x ${KEY} ${filler(300_000)}`]);
  assert.ok(world.said().includes("Look  and fix it"));
  excludes(world.stored(), "HIDDEN", KEY_START);
});

Deno.test("a first cut that redaction brings into view keeps no half of a key", () => {
  const longSecret = `password="${"Zq7x".repeat(190)}"`;
  for (const hidden of [`<private>${filler(760)}</private>`, longSecret]) {
    for (let gap = 0; gap < 30; gap++) {
      excludes(storableText(`${hidden}${" ".repeat(gap + 1)}${KEY} end`, 100), KEY_START);
    }
  }
});

scenario("the title of an imported note keeps no half of a key", async (world) => {
  const memory = switching(world);
  await world.ok(["import", write(`${memory.cwd}/note.md`, `# ${straddling(120)}\nBody`)]);
  assert.match(Object.values(await memory.records())[0].title, /\[redacted\]/);
  excludes(world.stored(), KEY_START);
});

scenario("a commit's subject reaches a server with no half of a key", async (host, another) => {
  const requests = [];
  await using line = slowLine(await startServer(host), (sent) => (requests.push(sent), 0));
  const world = another();
  world.configure(`mode: remote\nurl: ${line.url}\n`);
  const client = await teammate(world);
  await claudeSession(world).user("Add CSV export to the invoices page")
    .tool("Edit", { file_path: `${world.cwd}/README.md` }).agent("Done").fire("stop");
  write(`${world.cwd}/README.md`, "stashed");
  await world.git(world.cwd, "stash", "push", "-qm", straddling(200 - "On main: ".length, "Keep "));
  await client.call("handoff");
  includes(requests.join(), "Keep la la");
  excludes(requests.join(), KEY_START);
});
