/** What another tool's user has ignored, forgotten or let expire stays out. */
import assert from "node:assert/strict";
import { database, jsonLines, markdown, switching } from "../../support/memory_tools.ts";
import { excludes, includes, scenario, write } from "../../support/world.ts";

const [PAST, FUTURE] = ["2020-03-02T12:00:00Z", "2999-01-01T00:00:00Z"];

/** Each tool's files below the home folder, in which `shop` is the project, and the records that they give. */
const TOOLS = {
  "basic-memory": {
    files: ({ home }) => ({
      ".basic-memory/config.json": JSON.stringify({ projects: { shop: `${home}/notes` } }),
      ".basic-memory/.bmignore": "\uFEFFcafe\u0301\r\n  *.draft.md  \r\n# kept.md\r\n",
      "notes/.gitignore": "/top.md\nhr/*.md\n!hr/open.md\n",
      "notes/caf\u00e9/a.md": "LEFT-OUT",
      "notes/a/b.draft.md": "LEFT-OUT",
      "notes/top.md": "LEFT-OUT",
      "notes/hr/open.md": "LEFT-OUT",
      "notes/hr/deep/pay.md": "LEFT-OUT",
      "notes/a/top.md": "One",
      "notes/kept.md": "Two",
    }),
    records: { "shop: top": "fact", "shop: kept": "fact" },
    skipped: { "ignored in that tool": 5 },
  },
  "serena": {
    files: () => ({
      ".serena/serena_config.yml": "ignored_memory_patterns: ['global/old', '(?i)DRAFT.*']",
      ".serena/memories/global/old.md": "LEFT-OUT",
      ".serena/memories/global/style.md": "Tabs",
      "shop/.serena/project.yml": "ignored_memory_patterns: [old]",
      "shop/.serena/project.local.yml": "ignored_memory_patterns:\n- mine/.*\n- money",
      "shop/.serena/memories/mine/a.md": "LEFT-OUT",
      "shop/.serena/memories/drafts.md": "LEFT-OUT",
      "shop/.serena/memories/old.md": "Kept",
      "shop/.serena/memories/money-rules.md": "Cents",
    }),
    records: { "global: style": "fact", "shop: old": "fact", "shop: money-rules": "fact" },
    skipped: { "ignored in that tool": 3 },
  },
  "deja-vu": {
    files: () => ({
      ".config/deja/exclude": "# Clients\nHERON\n",
      ".config/deja/tombstones": "claude:b\n",
      ".cache/deja/index.db/tombstones": "deja:deja-note-claude-a\n",
      ".local/share/deja/notes.jsonl": jsonLines(
        { ts: PAST, project: "work/heron-app", text: "LEFT-OUT" },
        { ts: PAST, project: "shop", kind: "promoted", session: "claude:a", text: "LEFT-OUT" },
        {
          ...{ ts: PAST, project: "shop", kind: "promoted", session: "claude:b" },
          ...{ title: "LEFT-OUT", text: "Use cents" },
        },
      ),
    }),
    records: { "shop: Use cents": "decision" },
    skipped: { "ignored in that tool": 1, deleted: 1 },
  },
  "memory-bank": {
    files: () => ({
      "shop/.clineignore": "memory-bank/*.md\n!memory-bank/techContext.md\n",
      "shop/memory-bank/techContext.md": "Deno",
      "shop/memory-bank/salaries.md": "LEFT-OUT",
    }),
    records: { "shop: Tech context": "fact" },
    skipped: { "ignored in that tool": 1 },
  },
  "remnic": {
    files: () =>
      Object.fromEntries(
        Object.entries({
          "LEFT-OUT 1": { expiresAt: PAST },
          "LEFT-OUT 2": { invalid_at: PAST },
          "Holds": { expiresAt: FUTURE },
          "Shelved": { archivedAt: PAST },
          "Replaced": { supersededBy: "x", invalid_at: PAST },
        }).map(([id, fields]) => [
          `.remnic/memory/namespaces/shop/facts/${id}.md`,
          markdown({ id, ...fields }, id),
        ]),
      ),
    records: {
      "shop: Holds": "fact",
      "shop: Shelved": "fact archived",
      "shop: Replaced": "fact superseded",
    },
    skipped: { expired: 2 },
  },
  "spec-memo": {
    files: () => ({
      ".spec-memo/config.json": JSON.stringify({ ttl: { reviewDays: 365_000 } }),
      ...Object.fromEntries(
        Object.entries({
          "LEFT-OUT 1": { kind: "trap", ttl: "48h" },
          "LEFT-OUT 2": { kind: "trap", ttl: "2020-04-01" },
          "LEFT-OUT 3": { kind: "scratch" },
          "Today": { kind: "trap", expires_at: new Date().toISOString().slice(0, 10) },
          "Review": { kind: "review" },
        }).map(([id, fields]) => [
          `.spec-memo/projects/shop/${id}.md`,
          markdown({ id, title: id, created: PAST, ...fields }, id),
        ]),
      ),
    }),
    records: { "shop: Today": "trap", "shop: Review": "scratch" },
    skipped: { expired: 3 },
  },
  "engram": {
    files({ home }) {
      const row = { session_id: "s", project: "shop", type: "decision" };
      database(`${home}/.engram/engram.db`, {
        observations: [
          { ...row, id: 1, content: "LEFT-OUT", expires_at: "2020-03-02 12:00:00" },
          { ...row, id: 2, content: "Use cents" },
        ],
      }).close();
      return {};
    },
    records: { "shop: Use cents": "decision" },
    skipped: { expired: 1 },
  },
  "claude-mem": {
    files({ home }) {
      const row = { memory_session_id: "s", type: "decision", narrative: "LEFT-OUT" };
      database(`${home}/.claude-mem/claude-mem.db`, {
        observations: [{ ...row, id: 1, project: "shop" }, { ...row, id: 2, project: "acme-app" }],
      }).close();
      return { ".claude-mem/settings.json": '{"CLAUDE_MEM_EXCLUDED_PROJECTS": "acme-*, ~/sh*"}' };
    },
    records: {},
    skipped: { "ignored in that tool": 2 },
  },
};

function lay(world, id) {
  for (const [name, text] of Object.entries(TOOLS[id].files(world))) {
    write(`${world.home}/${name}`, text);
  }
  return switching(world, { cwd: `${world.home}/shop` });
}

for (const [id, { records, skipped }] of Object.entries(TOOLS)) {
  scenario(`${id}'s own exclusions hold`, async (world) => {
    const memory = lay(world, id);
    const report = await memory.from(id);
    assert.deepEqual([report.errors, report.skipped], [[], skipped]);
    assert.deepEqual(await memory.kinds(), records);
    excludes(world.stored(), "LEFT-OUT");
  });
}

scenario("the lists hold for a folder that is named inside a store", async (world) => {
  lay(world, "serena");
  const memory = lay(world, "basic-memory");
  const project = memory.cwd;
  await memory.from("basic-memory", { paths: [`${world.home}/notes/hr`], project });
  await memory.from("serena", { paths: [`${project}/.serena/memories/mine`], project });
  assert.deepEqual(await memory.kinds(), {});
});

scenario("a list that cannot be read stops its store, and says why", async (world) => {
  const memory = lay(world, "basic-memory");
  write(`${world.home}/notes/.gitignore`, new Uint8Array([0x68, 0xff, 0x72]));
  includes((await memory.from("basic-memory")).errors[0].message, ".gitignore");
  lay(world, "serena");
  write(`${world.home}/.serena/serena_config.yml`, "ignored_memory_patterns: ['(']");
  includes((await memory.from("serena")).errors[0].message, "ignored_memory_patterns");
  assert.deepEqual(await memory.kinds(), {});
});
