/** Each tool's store, in its default place. Whatever must stay out says LEFT-OUT. */
import assert from "node:assert/strict";
import { detectToolStores, MEMORY_TOOLS } from "../../../src/import/tools/catalog.ts";
import {
  database,
  jsonLines,
  markdown,
  SECRET,
  switching,
  unpack,
} from "../../support/memory_tools.ts";
import { excludes, fixture, includes, scenario, snapshot, write } from "../../support/world.ts";

const LEAK = `Staging has password=${SECRET}`;
const MARCH = "2026-03-02T10:01:00Z";
const AT = Date.parse(MARCH);

/** `records` is all that must arrive, `said` the sessions' words, and `fields` more of some records. */
const CASES = {
  "claude-mem": {
    make: ({ home }) => unpack("claude-mem.db", `${home}/.claude-mem/claude-mem.db`),
    records: {
      "blog: Build with Hugo": "decision",
      "shop: Keep baskets in Redis": "decision",
      "shop: Deploys run on Tuesdays": "fact",
      "shop: Tax is rounded per line": "trap",
    },
    fields: {
      "shop: Keep baskets in Redis": {
        body: "Cookies were too small.\n\n- Baskets expire after a week",
        paths: ["src/basket.ts"],
        tags: ["from-claude-mem", "trade-off"],
        created: AT,
      },
    },
    said: ["Make checkout keep the basket", "Added the basket badge", "Learned: Cookies hold 4 KB"],
  },

  engram: {
    make({ home, cwd }) {
      const row = (id, type, title, more) => ({
        ...{ id, session_id: "s1", type, title, content: "Because.", project: "store" },
        ...{ scope: "project", created_at: "2026-03-02 10:01:00", ...more },
      });
      database(`${home}/.engram/engram.db`, {
        sessions: [{ id: "s1", project: "store", directory: cwd }],
        user_prompts: [{ id: 1, session_id: "s1", content: "Fix the tax", project: "store" }],
        observations: [
          row(1, "architecture", "Use Redis", { topic_key: "basket" }),
          row(2, "bugfix", "Tax rounding", { content: `**Where**: src/tax.ts:12\n${LEAK}` }),
          row(3, "manual", "Short answers", { scope: "personal" }),
          row(4, "decision", "LEFT-OUT", { deleted_at: "2026-03-03 09:00:00" }),
          row(5, "file_read", "LEFT-OUT"),
          row(6, "session_summary", "Summary", { content: "The tax is fixed" }),
        ],
      }).close();
    },
    records: {
      "global: Short answers": "fact",
      "shop: Use Redis": "decision",
      "shop: Tax rounding": "trap",
    },
    fields: { "shop: Tax rounding": { paths: ["src/tax.ts"], created: AT } },
    said: ["Fix the tax", "The tax is fixed"],
  },

  "spec-memo": {
    make({ home }) {
      const folder = `${home}/.spec-memo/projects/example-com-acme-shop`;
      const about = { gitRemote: "example.com/acme/shop", displayName: "Store" };
      write(`${folder}/project.json`, JSON.stringify(about));
      write(`${folder}/TRAPS.md`, "# LEFT-OUT");
      const put = (id, kind, more, body = "Because.") =>
        write(
          `${folder}/${kind}s/${id}.md`,
          markdown({ id, kind, title: id, created: MARCH, updated: MARCH, ...more }, body),
        );
      put("cents", "trap", { severity: "critical", pathPatterns: ["src/{a,b}/**"] }, LEAK);
      put("a-redis", "decision", { supersedes: "cookies", rationale: "Size" });
      put("cookies", "decision", { status: "superseded" });
      put("launch", "state", { status: "shipped" });
      put("old", "scratch", { expires_at: MARCH }, "LEFT-OUT");
      put("day", "log", {}, "LEFT-OUT");
      put("p1", "prompt", { sessionId: "s1" }, "Fix the tax");
    },
    records: {
      "shop: cents": "trap",
      "shop: a-redis": "decision",
      "shop: cookies": "decision superseded",
      "shop: launch": "plan done",
    },
    fields: {
      "shop: cents": { severity: "critical", paths: ["src/{a,b}/**"], updated: AT },
      "shop: a-redis": { supersedes: "decision-cookies", body: "Because.\n\nRationale: Size" },
    },
    said: ["Fix the tax"],
  },

  remnic: {
    make({ home }) {
      const root = `${home}/.openclaw/workspace/memory/local`;
      const shop = "namespaces/me-project-origin-7a053606";
      const put = (path, category, body, more) =>
        write(
          `${root}/${path}.md`,
          markdown({ id: path, category, created: MARCH, ...more }, body),
        );
      put("facts/2026-03-02/a", "preference", "Prefers short answers. Always.");
      put(`${shop}/corrections/b`, "correction", `Round each line. ${LEAK}`);
      put(`${shop}/archive/c`, "decision", "Baskets are cookies.", { status: "archived" });
      put(`${shop}/facts/d`, "fact", "LEFT-OUT", { confidenceTier: "speculative" });
      put("summaries/e", "fact", "LEFT-OUT");
      write(
        `${root}/entities/db.md`,
        "# Redis\n## Synthesis\nHolds baskets\n## Timeline\nLEFT-OUT",
      );
    },
    records: {
      "global: Prefers short answers": "preference",
      "global: Redis": "fact",
      "shop: Round each line": "trap",
      "shop: Baskets are cookies": "decision archived",
    },
    fields: { "shop: Round each line": { created: AT } },
  },

  mempalace: {
    make: ({ home }) => unpack("chroma.sqlite3", `${home}/.mempalace/palace/chroma.sqlite3`),
    records: {
      "blog: Build with Hugo": "decision",
      "shop: Keep baskets in Redis": "decision",
      "shop: Tax is rounded per line": "trap",
    },
    said: [
      "Make checkout keep the basket",
      "Baskets survive a login",
      "Worked on the basket badge",
    ],
  },

  "basic-memory": {
    make({ home }) {
      const projects = { shop: { path: `${home}/notes`, mode: "local" } };
      write(`${home}/.basic-memory/config.json`, JSON.stringify({ projects }));
      const fields = { title: "Use Redis", type: "decision", tags: "a, #b", permalink: "redis" };
      write(`${home}/notes/design/redis.md`, markdown(fields, "- [why] Size #basket"));
      write(`${home}/notes/Staging.md`, `\uFEFF${LEAK}\r\nAsk first\r\n`);
      write(`${home}/notes/.trash/old.md`, "LEFT-OUT");
    },
    records: { "shop: Use Redis": "decision", "shop: Staging": "fact" },
    fields: {
      "shop: Use Redis": { tags: ["from-basic-memory", "a", "b"], body: "- [why] Size #basket" },
    },
  },

  "server-memory": {
    make: ({ home }) =>
      write(
        `${home}/.npm/_npx/0a1b/node_modules/@modelcontextprotocol/server-memory/dist/memory.jsonl`,
        fixture("tools/server-memory.jsonl"),
      ),
    project: ".",
    records: { "shop: Checkout": "fact", "shop: Keep baskets in Redis": "decision" },
    fields: { "shop: Checkout": { tags: ["from-server-memory", "service"] } },
  },

  serena: {
    make({ home, cwd }) {
      write(`${cwd}/.serena/memories/deploy/staging.md`, LEAK);
      write(`${cwd}/.serena/memories/memory_maintenance.md`, "LEFT-OUT");
      write(`${home}/.serena/memories/global/style.md`, "Short answers");
    },
    records: { "shop: deploy/staging": "fact", "global: style": "fact" },
    fields: { "shop: deploy/staging": { tags: ["from-serena", "deploy"] } },
  },

  "memory-bank": {
    make({ cwd }) {
      const files = {
        projectbrief: "# Brief\nSell things",
        techContext: LEAK,
        systemPatterns: "# Patterns\n## Use Redis\n```md\n## Not a heading\n```\n## Use Go\nFast",
        progress: "## Done\n- Cart\n## Known issues\n- Tax is off by a cent\n- [x] Login loops",
      };
      for (const [name, text] of Object.entries(files)) {
        write(`${cwd}/memory-bank/${name}.md`, text);
      }
    },
    records: {
      "shop: Project brief": "spec",
      "shop: Tech context": "fact",
      "shop: Use Redis": "decision",
      "shop: Use Go": "decision",
      "shop: Progress": "plan",
      "shop: Tax is off by a cent": "trap",
    },
  },

  beads: {
    make: ({ cwd }) =>
      write(
        `${cwd}/.beads/issues.jsonl`,
        jsonLines({ id: "bd-1", title: "LEFT-OUT" }, {
          _type: "memory",
          key: "staging",
          value: LEAK,
        }),
      ),
    records: { "shop: staging": "fact" },
  },

  "deja-vu": {
    make({ home }) {
      const promoted = {
        ts: MARCH,
        project: "blog",
        kind: "promoted",
        session: "x:1",
        title: "Hugo",
      };
      write(
        `${home}/.local/share/deja/notes.jsonl`,
        jsonLines(
          { ts: MARCH, project: "shop", text: `Round each line. ${LEAK}`, tags: ["tax"] },
          { ts: MARCH, project: "shop", text: "Deploy on Tuesdays" },
          { ...promoted, text: "LEFT-OUT", state: "accepted" },
          { ...promoted, text: "Too slow", state: "rejected" },
        ),
      );
    },
    records: {
      "shop: Round each line": "fact",
      "shop: Deploy on Tuesdays": "fact",
      "blog: Hugo": "decision rejected",
    },
    fields: { "shop: Round each line": { created: AT, tags: ["from-deja-vu", "tax"] } },
  },
};

for (const { id } of MEMORY_TOOLS) {
  scenario(`${id}: its store is found, read once, and left as it was`, async (world) => {
    const { make, project, records, fields = {}, said = [] } = CASES[id];
    await world.repo("shop", "git@example.com:acme/shop.git");
    const memory = switching(world);
    await switching(world, { cwd: `${world.root}/work/blog` }).call("log", { message: "Known" });
    make(world);
    // To read a database, SQLite makes an empty log and its index beside it.
    const outside = () =>
      Object.entries(snapshot(world.root, ["home/.carryover"]))
        .filter(([name, content]) => content && !name.endsWith("-shm"));
    const before = outside();
    const noticed = await detectToolStores(memory.env, world.cwd);
    assert.deepEqual(new Set(noticed.map(({ tool }) => tool)), new Set([id]));

    const vault = () => snapshot(`${world.store}/vault`);
    const untouched = vault();
    const preview = await memory.from(id, { project, dryRun: true });
    assert.deepEqual(vault(), untouched);
    const report = await memory.from(id, { project });
    assert.deepEqual(report.errors, []);
    assert.deepEqual(preview, { ...report, dryRun: true });
    assert.deepEqual(await memory.kinds(), records);
    const stored = await memory.records();
    for (const [key, wanted] of Object.entries(fields)) {
      assert.deepEqual(stored[key], { ...stored[key], ...wanted, origin: "import" });
    }
    includes(world.said().join("\n"), ...said);
    excludes(world.stored(), SECRET, SECRET.slice(2), "LEFT-OUT");

    const first = vault();
    const again = await memory.from(id, { project });
    assert.deepEqual([again.records, again.entries], [0, 0]);
    assert.equal(again.known, report.records + report.entries);
    assert.deepEqual(vault(), first);
    assert.deepEqual(outside(), before);
  });
}

scenario("what is not a tool's store is named, whichever tool is asked", async (world) => {
  const memory = switching(world);
  const other = `${world.root}/other.db`;
  database(other, { things: [{ name: "a" }] }).close();
  const whole = Deno.readFileSync(unpack("claude-mem.db", `${world.root}/whole.db`));
  const paths = [
    other,
    write(`${world.root}/cut.db`, whole.slice(0, 5000)),
    write(`${world.root}/picture.png`, new Uint8Array([0x89, 0x50, 0xff, 0, 1])),
    write(`${world.root}/list.json`, "[1, 2]"),
  ];
  for (const { id } of MEMORY_TOOLS) {
    const { errors, records } = await memory.from(id, { paths, project: "." });
    assert.deepEqual([errors.map(({ path }) => path), records], [paths, 0], id);
    await assert.rejects(memory.from(id), new RegExp(`Found no store of ${id}: name `));
  }
});
