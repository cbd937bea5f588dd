/** The wizard in a real pseudo-terminal. */
import assert from "node:assert/strict";
import { exists, removeTree } from "../../src/system/files.ts";
import { DAY } from "../../src/system/time.ts";
import { startServer } from "../support/mcp.ts";
import { converse } from "../support/terminal.ts";
import { must, onBothBuilds } from "../support/tools.ts";
import { claudeSession } from "../support/transcripts.ts";
import { excludes, includes, read, scenario, snapshot, write } from "../support/world.ts";

const [ENTER, DOWN, SPACE, ESCAPE, INTERRUPT, END] = ["\r", "\x1b[B", " ", "\x1b", "\x03", "\x04"];
const [AGENTS, PAST, CONFLICT, WRITE] = ["Which agents", "Bring in", "What should", "Write these"];
const DEFAULTS = [[AGENTS, ENTER], [PAST, ENTER], [WRITE, "y"]];
const RULE_FILE = ".claude/rules/carryover.md";

/** Runs the wizard. `prose` is the screen with its wrapped lines joined. */
async function wizard(world, steps, { args = "install --apply", code = 0, env } = {}) {
  const result = await converse(world, args, steps, env);
  assert.equal(result.code, code, JSON.stringify(steps) + result.screen);
  const screen = result.screen.replaceAll("\r\n", "\n");
  return { screen, prose: screen.replace(/[\s│]+/g, " ") };
}

function workIn(world, folder, request, daysAgo = 0) {
  const timestamp = new Date(Date.now() - daysAgo * DAY - 60_000).toISOString();
  return claudeSession(world, undefined, folder, { timestamp }).user(request).agent(
    "I have begun.",
  );
}

const briefOn = (screen) => /<carryover-brief>.*<\/carryover-brief>/s.exec(screen)?.[0];

/** Checks that there are three things to try, and runs their commands as they are printed. */
async function tryAll(world, screen) {
  const ending = screen.split("Three things to try:")[1];
  assert.deepEqual(ending.match(/^ {2}\d\./gm), ["  1.", "  2.", "  3."]);
  let output = "";
  for (const [command] of ending.matchAll(/(?<=^ {5})\S*carryover [a-z-].*/gm)) {
    output += await must(world, "sh", ["-c", command]);
  }
  return output;
}

onBothBuilds(
  "the wizard asks for agents and past sessions, and ends on the latest real project's brief",
  async (world) => {
    // The wizard runs in a repository without sessions, where a global record fills the brief.
    await world.repo("carryover");
    await world.remember("preference", "Short answers", "Keep answers short", "--global");
    const [blog, shop, gone] = [
      await world.repo("blog"),
      await world.repo("my shop's"),
      await world.repo("gone"),
    ];
    const scratch = await world.repo("tmp/scratch");
    const downloads = write(`${world.home}/Downloads/a.txt`, "").replace("/a.txt", "");
    workIn(world, blog, "Fix the feed's dates", 50);
    workIn(world, shop, "Add discount codes to the cart", 40);
    for (const folder of [gone, scratch, downloads, world.home]) {
      workIn(world, folder, "Rename these files by date", 1);
    }
    await world.ok("status", { cwd: gone });
    removeTree(gone);
    write(`${world.home}/.codex/config.toml`, "");

    const env = { TMPDIR: `${world.root}/work/tmp` };
    const { screen, prose } = await wizard(world, DEFAULTS, { env });
    includes(
      prose.split(WRITE)[0],
      "create ~/.claude/settings.json",
      "change ~/.codex/config.toml",
      "Hooks capture your prompts",
      `${world.store}/vault`,
    );
    excludes(prose, "scope", "policy", CONFLICT, "pre-commit");
    includes(prose, "Importing [####", "Brought in 6 sessions", `recent project is ${shop}.`);
    includes(screen.split("</carryover-brief>")[1], "Hooks need review");
    const payload = { session_id: "next", cwd: shop, source: "startup" };
    assert.equal(briefOn(screen), await world.context("session-start", payload));
    includes(
      await tryAll(world, screen),
      "&& codex",
      "Add **discount** codes",
      "Add discount codes to the cart",
    );
  },
);

scenario("the brief is that of the worktree last used, and leaves resume's pick", async (world) => {
  const shop = await world.repo();
  const worktree = `${world.root}/work/shop-export`;
  await world.git(shop, "worktree", "add", "-qb", "export", worktree);
  const older = workIn(world, worktree, "Add discount codes to the cart", 3);
  workIn(world, worktree, "Export the orders as CSV", 1);
  await world.ok("import");
  await world.ok(["resume", older.name, "--project", worktree]);
  const { screen } = await wizard(world, DEFAULTS);
  includes(briefOn(screen), "branch export", "Task: Add discount codes");
  const payload = { session_id: "next", cwd: worktree, source: "startup" };
  assert.equal(briefOn(screen), await world.context("session-start", payload));
});

scenario("the wizard ends on a brief when sessions are stored without text", async (world) => {
  const shop = await world.repo();
  world.configure("capture: metadata\n");
  workIn(world, shop, "Add discount codes").tool("Edit", { file_path: `${shop}/README.md` });
  const { screen } = await wizard(world, DEFAULTS);
  const payload = { session_id: "next", cwd: shop, source: "startup" };
  assert.equal(briefOn(screen), await world.context("session-start", payload));
  includes(await tryAll(world, screen), "Edited README.md");
});

onBothBuilds("cancelling any question, or not saying yes, writes nothing", async (world) => {
  workIn(world, await world.repo(), "Add discount codes to the cart");
  write(`${world.home}/${RULE_FILE}`, "mine");
  const before = snapshot(world.home);
  const questions = [AGENTS, PAST, CONFLICT, WRITE];
  const ways = [
    ...questions.map((question) => [question, INTERRUPT]),
    ...[ENTER, "n", ESCAPE, END, null].map((key) => [WRITE, key]),
    [AGENTS, null],
    [AGENTS, SPACE, ENTER],
  ];
  for (const last of ways) {
    const earlier = questions.slice(0, questions.indexOf(last[0])).map((text) => [text, ENTER]);
    includes((await wizard(world, [...earlier, last], { code: 1 })).prose, "nothing was written");
    assert.deepEqual(snapshot(world.home), before);
  }
});

scenario("a conflict is asked about, and keeping the file is the default", async (world) => {
  const own = write(`${world.home}/${RULE_FILE}`, "mine");
  const { prose } = await wizard(world, [[AGENTS, ENTER], [CONFLICT, ENTER], [WRITE, "y"]]);
  includes(prose.split(CONFLICT)[0], `~/${RULE_FILE}`);
  includes(prose, "you chose to keep your file", "Now set up for Claude Code");
  assert.equal(read(own), "mine");

  const skill = `${world.home}/.claude/skills/carryover-memory/SKILL.md`;
  write(skill, "My own addition\n", { append: true });
  const kept = await wizard(world, [[AGENTS, ENTER], [CONFLICT, ENTER]]);
  includes(kept.prose.split(CONFLICT)[0], "carryover-memory/SKILL.md");
  includes(read(skill), "My own addition");

  await wizard(world, [[AGENTS, ENTER], [CONFLICT, DOWN, ENTER], [WRITE, "y"]]);
  excludes(read(own) + read(skill), "My own addition", "mine\n");
  await wizard(world, [[AGENTS, ENTER], ["Remove these?", "y"]], { args: "uninstall" });
  assert.equal(read(own), "mine");
});

scenario("with no agent and no session, it shows no empty brief, and reruns", async (world) => {
  await world.repo();
  const { screen, prose } = await wizard(world, [[AGENTS, SPACE, ENTER], [WRITE, "y"]]);
  includes(prose, "No coding agent was found", "no brief to show yet", "Where did we leave off?");
  excludes(prose, PAST, "No memory yet", "carryover import");
  await tryAll(world, screen);
  const again = await wizard(world, [[AGENTS, ENTER]]);
  includes(again.prose, "Claude Code (set up)", "Already set up for Claude Code");
});

scenario("a declined import stores nothing, and is the first thing to try", async (world) => {
  workIn(world, await world.repo(), "Add discount codes to the cart");
  const { screen } = await wizard(world, [[AGENTS, ENTER], [PAST, "n"], [WRITE, "y"]]);
  assert.deepEqual([world.said(), briefOn(screen)], [[], undefined]);
  includes(await tryAll(world, screen), "in 1 session");
});

scenario("in a narrow terminal, only commands and the brief run over", async (world) => {
  workIn(world, await world.repo(), "Add discount codes to the cart");
  write(`${world.home}/.claude/projects/p/broken.jsonl`, "not a transcript\n");
  const { screen, prose } = await wizard(world, DEFAULTS, { env: { COLUMNS: "40" } });
  includes(prose, "Brought in 1 session: shop (1).", "1 file could not be read");
  const lines = screen.slice(screen.indexOf("These changes")).replace(briefOn(screen), "")
    .split(/[\r\n]|(?=[│◇])/);
  assert.deepEqual(lines.filter((line) => line.length > 40 && !line.includes("/")), []);
});

scenario("past sessions go to a server only on a deliberate yes", async (world) => {
  workIn(world, await world.repo(), "Add discount codes to the cart");
  const requests = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    requests.push(await request.text());
    return new Response("down", { status: 503 });
  });
  const url = `http://127.0.0.1:${server.addr.port}`;
  world.configure(`mode: remote\nurl: ${url}\n`);
  const { prose } = await wizard(world, DEFAULTS);
  await server.shutdown();
  includes(prose, `would be sent to ${url}`, "No brief can be shown", "Three things to try");
  excludes(requests.join(), "discount");
  const failed = await wizard(world, [[AGENTS, ENTER], [PAST, "y"]], { code: 1 });
  includes(failed.prose, "Already set up", "The import stopped", "1. Bring in your past sessions");
});

scenario("in remote mode, it ends on the brief that the server gives", async (world, another) => {
  const shop = await world.repo("shop", "git@example.com:team/shop.git");
  workIn(world, shop, "Добавь промокоды в корзину", 2);
  workIn(world, await world.repo("blog"), "Fix the feed's dates", 5);
  world.configure(`mode: remote\nurl: ${(await startServer(another())).url}\n`);
  world.cwd = world.home;
  const { screen } = await wizard(world, [[AGENTS, ENTER], [PAST, "y"], [WRITE, "y"]]);
  const payload = { session_id: "next", cwd: shop, source: "startup" };
  assert.equal(briefOn(screen), await world.context("session-start", payload));
  includes(await tryAll(world, screen), "&& claude", "**промокоды**");
});

scenario(
  "a project that has only records gets its brief, and commands for records",
  async (world) => {
    await world.repo();
    await world.remember("trap", "Use pnpm", "npm breaks the lockfile");
    world.cwd = world.home;
    const { screen } = await wizard(world, [[WRITE, "y"]], {
      args: "install --apply --host codex",
    });
    includes(briefOn(screen), "npm breaks the lockfile");
    includes(await tryAll(world, screen), "trap-use-pnpm", ".html");
  },
);

scenario("a settings file that cannot be edited fails the install, and stays", async (world) => {
  const settings = write(`${world.home}/.claude/settings.json`, "{ broken");
  const { prose } = await wizard(world, [[AGENTS, ENTER], [WRITE, "y"]], { code: 1 });
  includes(prose.split(WRITE)[0], "skip ~/.claude/settings.json", "To add by hand");
  includes(prose, "not fully set up for Claude Code");
  excludes(prose, CONFLICT, "Three things to try");
  assert.equal(read(settings), "{ broken");
});

scenario("--scope local offers the guard, and a rerun there asks where", async (world) => {
  const cwd = await world.repo();
  const args = "install --apply --scope local --host claude";
  await wizard(world, [["pre-commit", "y"], [WRITE, "y"]], { args });
  assert.deepEqual(
    [`${cwd}/.claude/settings.json`, `${cwd}/.git/hooks/pre-commit`, `${world.home}/.claude`]
      .map((path) => exists(path)),
    [true, true, false],
  );
  const steps = [["this project's own files", ENTER], [AGENTS, ENTER], ["pre-commit", ENTER]];
  includes((await wizard(world, steps)).prose, "Already set up for Claude Code");
});

onBothBuilds("a preview is coloured on a terminal, unless NO_COLOR is set", async (world) => {
  const args = "install --host codex --scope global";
  includes((await converse(world, args, [])).raw, "\x1b[32m+");
  excludes((await converse(world, args, [], { NO_COLOR: "1" })).raw, "\x1b[");
});
