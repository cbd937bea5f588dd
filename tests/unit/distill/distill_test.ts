import assert from "node:assert/strict";
import { statePath } from "../../../src/home/state.ts";
import { readDistillTimes } from "../../../src/lessons/user_choices.ts";
import { distillOperation, finishDistillingOperation } from "../../../src/operations/distill.ts";
import { DAY } from "../../../src/system/time.ts";
import { steps, storyOf } from "../../support/story.ts";
import { excludes, includes, read, scenario, write } from "../../support/world.ts";

const { answer } = steps;
const TASK = "Add CSV export to the invoices page";
const daysAgo = (days) => ({ from: Date.now() - days * DAY });
/** The lines of the candidate that has these words. */
const candidate = (text, words) =>
  text.split(/\n(?! )/).find((block) => block.split("\n")[0].includes(words)) ?? "";
const sectionOf = (text, heading) => text.split(/^## /m).find((part) => part.startsWith(heading));
const rules = (count) =>
  Array.from({ length: count }, (_, n) => `Always keep widget${n}a under gadget${n}b`);
const widgetsIn = (text) => [...text.matchAll(/^- "Always keep (widget\d+)/gm)].map(([, id]) => id);

scenario("a candidate comes with what the user said later on its subject", async (world) => {
  const story = await storyOf(world);
  await story.session([
    TASK,
    answer("Which store?"),
    "Let's use Redis for the cache",
    answer("Done."),
    "run it",
    answer("Fine."),
    "no, revert that",
    answer("Reverted."),
    "actually, keep it",
    answer("Restored."),
  ], daysAgo(30));
  await story.session([TASK, answer("Ok."), "Always indent with tabs"], daysAgo(29));
  await story.session(["Drop Redis, a Map is enough", answer("Removed.")], daysAgo(20));
  await story.session(["Indent with spaces", answer("Ok."), "Paint the logo green"], daysAgo(10));
  const text = await story.text("distill");
  assert.match(
    candidate(text, "use Redis"),
    /in reply to the agent: Which store\?\n +later, same session: "no, revert that".*\n +later, same session: "actually, keep it".*Restored.\n +later, [\d-]+: "Drop Redis/,
  );
  includes(candidate(text, "with tabs"), "28d ago", "Indent with spaces");
  excludes(text, "logo", "after:");
});

scenario("a rule in everyday words comes with the words that later forbid it", async (world) => {
  const story = await storyOf(world);
  const say = (words, days) => story.session([TASK, answer("Ok."), words], daysAgo(days));
  await say("Always push and create a PR against main", 30);
  await say("Remember to run the tests", 29);
  await say("Don't run the server", 12);
  await say("Push the fix", 11);
  await say("Never push or open a PR unasked", 10);
  const text = await story.text("distill");
  includes(candidate(text, "Always push"), "Never push or open a PR unasked");
  excludes(candidate(text, "Always push"), "Push the fix");
  includes(candidate(text, "run the tests"), "Remember");
  excludes(candidate(text, "run the tests"), "server");
});

scenario("an answer that the host repeats as its note is quoted once", async (world) => {
  const story = await storyOf(world);
  const typed = "Always queue the invoices in Redis, and retry them hourly.";
  const asked = (pair) =>
    steps.call("AskUserQuestion", {}, `User has answered your questions: ${pair}`);
  await story.session([
    TASK,
    asked(`"Which queue?"="${typed} " user notes: ${typed}`),
    asked(`"Which format?"="Parquet" user notes: never compress the exports`),
    asked(`"Which stores?"="Postgres and SQLite" user notes: Postgres`),
  ]);
  const text = await story.text("distill");
  includes(text, `- "${typed}" (`, "Parquet: never compress the exports");
  includes(text, "Postgres and SQLite: Postgres");
});

scenario("a request of three sessions goes first, in whatever words", async (world) => {
  const story = await storyOf(world);
  const told = [
    ["Fix the login redirect, and update the changelog", "No emojis please"],
    ["The changelog needs an update too", "Don't use emojis"],
    ["Speed up the search. Then update CHANGELOG.md", "stop putting emojis in commit messages"],
  ];
  const template = "Review story 1.\nRead the checklist first.\nReport every finding as JSON.";
  for (const [index, messages] of told.entries()) {
    await story.session([
      ...messages,
      "continue",
      "yes",
      "commit and push",
      "why is the deploy failing?",
      "/deploy staging cluster",
      "TypeError: cannot read properties of undefined",
      template.replace("1", `${index}`),
      ...index > 0 ? ["Translate the button labels"] : ["Never mock the database here"],
    ], daysAgo(9 - index));
    await story.session(["Summarise the open tickets"], { entrypoint: "sdk-cli" });
  }
  // Copies of one message keep its time.
  const once = daysAgo(3);
  for (const task of ["Add aaa", "Add bbb", "Add ccc"]) {
    await story.session([task, "Sort the imports alphabetically"], once);
  }
  const text = await story.text("distill");
  const repeated = sectionOf(text, "Asked for");
  assert.equal(repeated.match(/^- /gm).length, 2, text);
  includes(candidate(repeated, "CHANGELOG"), "3 sessions", "needs an update too");
  includes(candidate(repeated, "emojis"), "3 sessions");
  assert.ok(text.indexOf("CHANGELOG") < text.indexOf("Never mock"));

  await story.call("distill_done");
  await story.session(["Please update the changelog"]);
  includes(await story.text("distill"), "Nothing to distill");
  await story.session(["Don't update the changelog any more, the release script does"]);
  includes(await story.text("distill"), "the release script does");
});

scenario("--done retires only what the last run showed", async (world) => {
  const story = await storyOf(world);
  await story.session([TASK, ...rules(14)]);
  includes(await story.text("distill_done"), "Nothing was retired");
  assert.equal((await story.call("distill")).shown, 14);

  const first = await story.call("distill", { budget: 2000 });
  includes(first.text, `${first.leftOut} more will come`);
  await story.session([TASK, "Always keep widget99a under gadget99b"], daysAgo(400));
  const { retired, remaining } = await story.call("distill_done");
  assert.deepEqual([retired, remaining], [first.shown, 14 - first.shown]);
  assert.equal((await story.call("distill_done")).retired, 0);
  const second = await story.call("distill");
  const seen = [...widgetsIn(first.text), ...widgetsIn(second.text)];
  assert.deepEqual([seen.length, new Set(seen).size], [15, 15]);
  const { project } = await story.open();
  excludes(read(statePath(story.env, "distillProgress", project.id, "own")), "widget");
});

scenario("the smallest budget holds the largest candidate", async (world) => {
  const story = await storyOf(world);
  const more = "überaus gründlich ".repeat(12);
  await story.session([
    TASK,
    answer(more),
    `Always use Redis for the cache in src/gone.ts ${more}`,
    ...["no, revert that", "actually, keep it", "undo that"].flatMap((
      text,
    ) => [answer(more), text]),
    answer(more),
  ]);
  await story.session([`Drop the Redis cache ${more}`]);
  const { shown, bytes, text } = await story.call("distill", { budget: 2000 });
  assert.ok(shown === 1 && bytes <= 2000, text);
  includes(text, "Drop the Redis cache", "Not in the repository now: src/gone.ts");
});

scenario("each person on a server has their own progress", async (world) => {
  const story = await storyOf(world);
  await story.session([TASK, ...rules(2)]);
  const { context, project } = await story.open();
  const as = (person, operation, readOnly = false) =>
    operation.run({
      context: { ...context, visitor: { person, author: person, readOnly } },
      project,
      caller: { origin: "agent" },
    }, {});
  await as("first", distillOperation);
  await as("second", distillOperation, true);
  assert.equal((await as("second", finishDistillingOperation)).retired, 0);
  assert.equal((await as("first", finishDistillingOperation)).retired, 2);
  assert.equal((await as("second", distillOperation)).shown, 2);
  const timesOf = (person) => readDistillTimes({ ...context, visitor: { person } }, project.id);
  assert.deepEqual(["First", "third"].map((name) => !!timesOf(name).distilled), [true, false]);
});

scenario("what an earlier release marked as distilled stays retired", async (world) => {
  const story = await storyOf(world);
  const { from } = daysAgo(5);
  const session = await story.session([TASK, ...rules(2)], { from });
  const { project } = await story.open();
  const marks = { [session]: [100, from + 2000] };
  for (const days of [6, 7, 8]) {
    marks[await story.session(["Update the changelog"], daysAgo(days))] = [100, from];
  }
  write(statePath(story.env, "oldDistillMarks", project.id), JSON.stringify(marks));
  const text = await story.text("distill");
  assert.deepEqual(widgetsIn(text), ["widget1"]);
  includes(candidate(text, "changelog"), "3 sessions");
});

scenario("a candidate points to a like record, and to names that are gone", async (world) => {
  const story = await storyOf(world);
  write(`${story.cwd}/package.json`, '{"scripts": {"test:unit": ""}}');
  write(`${story.cwd}/.gitignore`, ".config/local.json\nout/\n*.md\n");
  await story.remember("preference", "Real database in tests", "Do not mock the database");
  await story.session([
    TASK,
    "Never mock the database",
    "Always run `test:env` and `test:unit` from package.json",
    "Never commit local.json or out/report.md or notes.md",
  ]);
  const text = await story.text("distill");
  includes(
    candidate(text, "Never mock"),
    "may be saved already: preference-real-database-in-tests",
  );
  includes(text, "Not in the repository now: test:env\n");
});

/** Stores one session for each message, a day apart, each after a task of its own. */
async function sayInSessions(story, messages) {
  for (const [index, message] of messages.entries()) {
    await story.session(
      [`Add part${index}x`, answer("Done."), message].flat(),
      daysAgo(50 - index),
    );
  }
}

scenario("a request counts whatever its grammar, language or length", async (world) => {
  const story = await storyOf(world);
  const requests = [
    "Before you commit, could you run the linter?",
    "Kannst du die Übersetzungen aktualisieren?",
    "Bump the version, ok?",
    "When you're done regenerate the client",
    "Before you finish, run: ./scripts/smoke.sh",
    "Be concise",
    "Don't push",
    "変更履歴を更新してください",
  ];
  const reworded = [
    "Don't forget the changelog",
    "Put a line in CHANGELOG.md",
    "changelog too please",
  ];
  const others = ["I've attached the logs", "The pipeline is red"];
  await sayInSessions(story, reworded.map((wording) => [...requests, ...others, wording]));
  const repeated = sectionOf(await story.text("distill"), "Asked for");
  for (const request of [...requests, "changelog too"]) {
    includes(candidate(repeated, request), "3 sessions");
  }
  excludes(repeated, ...others);
});

scenario("opposite requests, and like tasks on other files, are not one request", async (world) => {
  const story = await storyOf(world);
  const usual = ["Use tabs in Python files", "Update the changelog", "Deploy previews to staging"];
  await sayInSessions(story, [
    [...usual, "Add docstrings to functions", "Fix the failing spec in cart.ts"],
    [...usual, "Add docstrings to functions", "Fix the failing spec in parser.ts"],
    [...usual, "Don't add docstrings to functions", "Fix the failing spec in login.ts"],
    ["Use spaces in Python files", "Skip the changelog update", "Deploy previews to production"],
  ]);
  const repeated = sectionOf(await story.text("distill"), "Asked for");
  assert.equal(repeated.match(/^- /gm).length, 3, repeated);
  for (const [index, change] of ["Use spaces", "Skip the", "to production"].entries()) {
    assert.match(candidate(repeated, usual[index]), new RegExp(`3 sessions[^]*later, .*${change}`));
  }
});

scenario("a reversal shows by one name, by the answer, or by its position", async (world) => {
  const story = await storyOf(world);
  const tasks = ["Add a cart total", "Fix the footer", "Rename the helper", "Write the manual"];
  await sayInSessions(story, [
    "We'll use Tailwind for styling the admin dashboard and the customer portal",
    "We decided to use Redis for caching",
    ["Decision: store prices as integer cents", "Sorry, decimals"],
    ["We will use GraphQL for the public API", ...tasks, "Change of plan: REST"],
    "Rip out Tailwind, plain modules are fine",
    ["Memcached then", answer("Replaced Redis with Memcached.")],
  ]);
  const text = await story.text("distill");
  includes(candidate(text, "use Tailwind"), "Rip out");
  includes(candidate(text, "use Redis"), "Memcached then", "Replaced Redis");
  includes(candidate(text, "integer cents"), "Sorry, decimals");
  includes(candidate(text, "use GraphQL"), "Change of plan", 'It followed "Write the manual"');
});

scenario("a record retires only its own part of its source", async (world) => {
  const story = await storyOf(world);
  const both = "Update the changelog. Regenerate the API client.";
  await sayInSessions(story, [both, both, `${both} Never log customer emails.`]);
  const [, source] = /\[(.+)\]/.exec(candidate(await story.text("distill"), "changelog"));
  await story.call("remember", {
    kind: "preference",
    title: "Keep a changelog",
    body: "x",
    source,
  });
  const text = await story.text("distill");
  includes(text, "Regenerate the API client", "Never log customer emails");
  excludes(text, "Update the changelog");
});

scenario("words that may outdate a record are offered once, with the record", async (world) => {
  const story = await storyOf(world);
  await story.session(["Let's use Redis for the cache"], daysAgo(90));
  const [, source] = /\[(.+)\]/.exec(candidate(await story.text("distill"), "Redis"));
  await story.call("remember", {
    kind: "decision",
    title: "Use Redis for the cache",
    body: "x",
    source,
  });
  await sayInSessions(story, ["Add a metric for the Redis cache", "Drop Redis, a Map is enough"]);
  const text = await story.text("distill");
  includes(candidate(text, "Drop Redis"), "may outdate decision-use-redis-for-the-cache");
  excludes(text, "metric");
  await story.call("distill_done");
  includes(await story.text("distill"), "Nothing to distill");
});

scenario("every rule of a long list is shown before it is retired", async (world) => {
  const story = await storyOf(world);
  const list = rules(24).map((rule) => `${rule} unless the release manager objects.`);
  await story.session([TASK, list.join(" ")]);
  let seen = "";
  for (let run = 0; run < 8; run++) {
    const { text, bytes } = await story.call("distill", { budget: 2000 });
    assert.ok(bytes <= 2000, text);
    seen += text;
    await story.call("distill_done");
  }
  includes(seen, ...list, "Nothing to distill");
});
