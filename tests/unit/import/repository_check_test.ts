/** A session that names its remote is not filed under another repository that is at its path now. */
import assert from "node:assert/strict";
import { inProcess } from "../../support/in_process.ts";
import { jsonLines } from "../../support/memory_tools.ts";
import { scenario, write } from "../../support/world.ts";

const timestamp = "2026-09-01T09:00:00Z";
const PAYROLL = "https://github.com/other/payroll.git";

/** The files of one session, below the home folder. */
const SESSIONS = {
  codex: (cwd, repository_url, commit_hash) => ({
    ".codex/sessions/rollout-s.jsonl": jsonLines(
      {
        timestamp,
        type: "session_meta",
        payload: { id: "s", cwd, git: { repository_url, commit_hash } },
      },
      { timestamp, type: "event_msg", payload: { type: "user_message", message: "Hello" } },
    ),
  }),
  copilot: (cwd, url) => ({
    ".copilot/session-state/s/events.jsonl": jsonLines({
      type: "session.start",
      data: { sessionId: "s", context: { cwd, repository: /com\/(.*)\.git/.exec(url)[1] } },
    }, { type: "user.message", id: "1", timestamp, data: { content: "Hello" } }),
  }),
  grok: (cwd, url) => ({
    [`.grok/sessions/${encodeURIComponent(cwd)}/s/summary.json`]: `{"git_remotes": ["${url}"]}`,
    [`.grok/sessions/${encodeURIComponent(cwd)}/s/updates.jsonl`]: jsonLines({
      timestamp,
      method: "session/update",
      params: {
        update: { sessionUpdate: "user_message_chunk", content: { type: "text", text: "Hello" } },
      },
    }),
  }),
  "cline's CLI": (cwd, url) => ({
    ".cline/data/sessions/s/s.json": JSON.stringify({ cwd, metadata: { git: { url } } }),
    ".cline/data/sessions/s/s.messages.json": JSON.stringify({
      messages: [{ role: "user", content: "Hello" }],
    }),
  }),
  "cline's extension": (cwd, url) => {
    const workspaces = {
      [cwd]: { associatedRemoteUrls: ["fork: git@a.org:b/c", `origin: ${url}`] },
    };
    const text =
      `<task>Hello</task>\n<environment_details>\n# Current Working Directory (${cwd}) Files\n` +
      `# Workspace Configuration\n${
        JSON.stringify({ workspaces }, null, 2)
      }\n</environment_details>`;
    const task = ".config/Code/User/globalStorage/saoudrizwan.claude-dev/tasks/1700000000000";
    return {
      [`${task}/api_conversation_history.json`]: JSON.stringify([
        { role: "user", content: [{ type: "text", text }] },
      ]),
    };
  },
};

async function filedUnder(world, files) {
  for (const [name, text] of Object.entries(files)) write(`${world.home}/${name}`, `${text}\n`);
  const { filed, errors } = await inProcess(world, { cwd: world.cwd }).import();
  assert.deepEqual(errors, []);
  return filed.map(({ name, by }) => `${name} ${by}`);
}

for (const [host, filesOf] of Object.entries(SESSIONS)) {
  scenario(`a session of ${host} goes by its own remote`, async (world, another) => {
    const shop = await world.repo("workspace", "git@github.com:team/shop.git");
    assert.deepEqual(await filedUnder(world, filesOf(shop, PAYROLL)), ["payroll remote"]);
    const second = another();
    const own = await second.repo("workspace", "git@github.com:other/payroll");
    assert.deepEqual(await filedUnder(second, filesOf(own, PAYROLL)), ["payroll transcript"]);
  });
}

const SAME = {
  "a second remote": async (world, shop) => {
    await world.git(shop, "remote", "add", "upstream", PAYROLL);
    return [PAYROLL];
  },
  "an ssh alias of another machine": () => ["work:team/shop.git"],
  "a remote that was renamed since": async (world, shop) => [
    PAYROLL,
    await world.git(shop, "rev-parse", "HEAD"),
  ],
};

for (const [name, stated] of Object.entries(SAME)) {
  scenario(`${name} is the same repository`, async (world) => {
    const shop = await world.repo("workspace", "git@github.com:team/shop.git");
    const files = SESSIONS.codex(shop, ...await stated(world, shop));
    assert.deepEqual(await filedUnder(world, files), ["shop transcript"]);
  });
}

scenario("a repository without a remote does not get the session of a known one", async (world) => {
  await world.repo("payroll", PAYROLL);
  const files = SESSIONS.codex(await world.repo("workspace"), PAYROLL, "a".repeat(40));
  assert.deepEqual(await filedUnder(world, files), ["payroll remote"]);
});
