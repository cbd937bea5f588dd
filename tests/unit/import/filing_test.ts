/** Which project a session goes to, and what the account says of each. */
import assert from "node:assert/strict";
import { zstdCompressSync } from "node:zlib";
import { HOSTS } from "../../../src/hosts/catalog.ts";
import { describeHost } from "../../../src/hosts/support_matrix.ts";
import { openContext } from "../../../src/hosts/open_context.ts";
import { importHistory } from "../../../src/import/histories.ts";
import { decompressChunks } from "../../../src/system/zstd.ts";
import { inProcess } from "../../support/in_process.ts";
import {
  dashed,
  layHistory,
  SAMPLES,
  samplesNamed,
  spokenIn,
  writeDatabase,
} from "../../support/samples.ts";
import { claudeSession, line } from "../../support/transcripts.ts";
import { includes, read, readJson, scenario, write } from "../../support/world.ts";

const lay = (world, name) => layHistory(world, { host: name.split("/")[0], name });

/** Runs a bare import in `cwd`. */
const importIn = async (world, cwd, more) =>
  await importHistory(await openContext(inProcess(world, { cwd }).env), { paths: [], ...more });

const places = ({ filed }) =>
  Object.fromEntries(filed.map(({ session, name, by }) => [session, `${name} ${by}`]));

function rollout(world, id, cwd, git) {
  const timestamp = "2026-09-01T09:00:00Z";
  const records = [
    { timestamp, type: "session_meta", payload: { id, cwd, git } },
    { timestamp, type: "event_msg", payload: { type: "user_message", message: `Work on ${id}` } },
  ];
  const text = records.map((record) => `${JSON.stringify(record)}\n`).join("");
  return write(`${world.home}/.codex/sessions/rollout-${id}.jsonl`, text);
}

scenario("a session is filed by evidence, and never by where a bare import runs", async (world) => {
  const shop = await world.repo("shop", "git@example.com:team/shop.git");
  const blog = await world.repo("blog");
  const work = `${world.root}/work`;
  await world.git(shop, "worktree", "add", "-q", `${world.root}/elsewhere/x`);
  Deno.removeSync(`${world.root}/elsewhere`, { recursive: true });
  await world.git(shop, "branch", "refunds");
  claudeSession(world, "folder", shop).user("Hello");
  claudeSession(world, "listed", `${world.root}/elsewhere/x/src`).user("Hello");
  claudeSession(world, "inside", `${shop}/.claude/worktrees/a`).user("Hello");
  claudeSession(world, "beside", `${work}/shop-refunds`, { gitBranch: "refunds" }).user("Hello");
  claudeSession(world, "namesake", `${work}/shop-front`, { gitBranch: "main" }).user("Hello");
  write(
    `${world.home}/.claude/projects/-${dashed(shop)}/slug.jsonl`,
    line(undefined, "user", "Hello"),
  );
  const bare = write(
    `${world.home}/.claude/projects/p/bare.jsonl`,
    line(undefined, "user", "Hello"),
  );
  rollout(world, "remote", "/gone/a", { repository_url: "https://example.com/team/shop" });
  assert.deepEqual(places(await importIn(world, blog, { paths: [bare], dryRun: true })), {
    "claude-bare": "blog caller",
  });
  assert.deepEqual(places(await importIn(world, blog)), {
    "claude-folder": "shop transcript",
    "claude-listed": "shop worktree",
    "claude-inside": "shop worktree",
    "claude-beside": "shop worktree",
    "claude-namesake": "shop-front transcript",
    "claude-slug": "shop path",
    "claude-bare": "unfiled none",
    "codex-remote": "shop remote",
  });
});

scenario("ignore holds for a session that is filed by its remote or worktree", async (world) => {
  const blog = await world.repo("blog");
  const shop = await world.repo("shop", "git@example.com:team/shop.git");
  world.configure(`ignore: ["${shop}"]\n`);
  claudeSession(world, "inside", `${shop}/.claude/worktrees/a`).user("Hello");
  rollout(world, "remote", "/gone/a", { repository_url: "https://example.com/team/shop" });
  const { hosts } = await importIn(world, blog);
  assert.deepEqual(hosts.map(({ ignored }) => ignored), [1, 1]);
  assert.deepEqual(world.entries(), []);
});

scenario("the account adds up, and a dry run gives the same", async (world) => {
  const shop = await world.repo();
  const secret = await world.repo("secret");
  world.configure(`ignore: ["${secret}"]\n`);
  claudeSession(world, "old").user("An old one");
  await importIn(world, shop);
  claudeSession(world, "new").user("A new one").agent("Done.");
  claudeSession(world, "secret", secret).user("Not this");
  write(`${world.home}/.claude/projects/p/empty.jsonl`, "");
  const junk = write(`${world.home}/.claude/projects/p/junk.jsonl`, "junk\n");
  const dry = await importIn(world, shop, { dryRun: true });
  assert.deepEqual(world.said(), ["An old one"]);
  const report = await importIn(world, shop);
  assert.deepEqual({ ...dry, dryRun: false }, report);
  const [{ reasons, ...counts }] = report.hosts;
  assert.deepEqual(counts, {
    host: "claude",
    found: 5,
    read: 1,
    known: 1,
    ignored: 2,
    notUnderstood: 1,
  });
  includes(reasons.map(({ reason }) => reason).join(), "it is empty", "the ignore setting");
  assert.deepEqual(report.errors.map(({ path }) => path), [junk]);
});

scenario("each damaged store is named, and the rest go on", async (world) => {
  const shop = await world.repo();
  claudeSession(world).user("A sound one");
  const [data, user] = [`${world.home}/.local/share`, `${world.home}/.config/Code/User`];
  const whole = zstdCompressSync(read(rollout(world, "cut", shop)));
  Deno.removeSync(`${world.home}/.codex/sessions/rollout-cut.jsonl`);
  const damaged = [
    write(`${world.home}/.codex/sessions/rollout-cut.jsonl.zst`, whole.subarray(0, -9)),
    write(`${world.home}/.config/Cursor/User/globalStorage/state.vscdb`, "junk ".repeat(99)),
    writeDatabase(`${data}/goose/sessions/sessions.db`, { other: [{ id: 1 }] }),
    write(`${data}/devin/cli/sessions.db`, `SQLite format 3\0${"junk".repeat(999)}`),
    writeDatabase(`${data}/zed/threads/threads.db`, {
      threads: [{ id: "a", updated_at: "", data_type: "zstd", data: "junk junk" }],
    }),
    write(`${world.home}/.hermes/state.db`, "junk ".repeat(99)),
    write(`${user}/workspaceStorage/w/chatSessions/a.json`, '{"requests": [{"mess'),
    write(`${user}/workspaceStorage/w/chatSessions/b.jsonl`, '{"kind":0,"v":{}}\njunk\n'),
    write(
      `${user}/globalStorage/rooveterinaryinc.roo-cline/tasks/a/api_conversation_history.json`,
      "{}",
    ),
    write(`${user}/workspaceStorage/w/chatSessions/c.jsonl`, '{"kind":0,"v":{\n{"kind":1}\n'),
    write(`${world.home}/.openhands/conversations/a/base_state.json`, "junk"),
    write(`${shop}/.aider.chat.history.md`, "junk\n"),
  ];
  const { errors } = await importIn(world, shop);
  assert.deepEqual(errors.map(({ path }) => path).sort(), damaged.sort());
  assert.deepEqual(world.said(), ["A sound one"]);
});

Deno.test("what decompresses past its limit is refused", () => {
  const bytes = zstdCompressSync(new Uint8Array(3_000_000));
  const size = (limit) =>
    [...decompressChunks([bytes], limit)].reduce((sum, { length }) => sum + length, 0);
  assert.equal(size(3_000_000), 3_000_000);
  assert.throws(() => size(2_999_999), /over the limit of 2999999 bytes/);
});

for (const order of [["hooks", "log"], ["log", "hooks"]]) {
  scenario(
    `a conversation in two stores is one session: ${order.join(", then ")}`,
    async (world) => {
      const shop = await world.repo();
      for (const form of order) {
        lay(world, `vscode/expect-history.${form}.json`);
        await importIn(world, shop);
      }
      assert.equal(world.files(/\/sessions\/.*\.jsonl$/).length, 1);
      const { said } = readJson(`${SAMPLES}/vscode/expect-history.log.json`);
      assert.deepEqual(spokenIn(world.entries().sort((a, b) => a.at - b.at)), said);
      assert.equal((await importIn(world, shop)).entries, 0);
    },
  );
}

scenario("a history that came with a clone is read only when it is named", async (world) => {
  const shop = await world.repo();
  const { path } = lay(world, "aider/expect-history.json");
  await world.git(shop, "add", ".");
  includes((await importIn(world, shop)).hosts[0].reasons[0].reason, "git tracks it");
  assert.deepEqual(world.entries(), []);
  assert.equal((await importIn(world, shop, { paths: [path] })).sessions, 1);
});

scenario("a history in a work tree is found wherever the import runs", async (world) => {
  await inProcess(world, { cwd: await world.repo() }).open();
  lay(world, "aider/expect-history.json");
  assert.deepEqual(Object.values(places(await importIn(world, world.home))), ["shop transcript"]);
});

Deno.test("hosts claims transcripts exactly where a bare import finds a sample", () => {
  const found = samplesNamed(/^expect-history/)
    .filter(({ name }) => !readJson(`${SAMPLES}/${name}`).named).map(({ host }) => host);
  const claimed = HOSTS.map(describeHost).filter((row) => row.transcripts).map(({ id }) => id);
  assert.deepEqual(claimed.sort(), [...new Set(found)].sort());
});
