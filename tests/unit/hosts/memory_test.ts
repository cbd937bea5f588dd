/** Finding and reading each host's own memory. */
import assert from "node:assert/strict";
import { HOSTS } from "../../../src/hosts/catalog.ts";
import { HOST_MEMORIES } from "../../../src/hosts/memories.ts";
import { MAX_STORE_ENTRIES } from "../../../src/hosts/shared/memory/files.ts";
import { makeEnvironment } from "../../../src/system/environment.ts";
import { posixScenario, read, scenario, write } from "../../support/world.ts";

const slugOf = (path) => path.replace(/[^A-Za-z0-9]/g, "-");
const inCheckout = (top, more = {}) => ({ top, main: top, ...more });
const readerOf = async (host) => (await HOST_MEMORIES.get(host).loadReader()).memory;
const storePaths = (host, env, location) =>
  HOST_MEMORIES.get(host).files.storesOf(env, location).map(({ path }) => path);

async function factsOfStores(host, env, stores) {
  const reader = await readerOf(host);
  return stores.flatMap((store) => HOST_MEMORIES.get(host).files.filesIn(store))
    .flatMap((path) => reader.factsIn(read(path), path, env));
}

/** The facts that a stop in the world's repository finds. `import` must find the same. */
async function factsOf(world, host, variables = {}) {
  const env = world.environment(undefined, variables);
  const stores = HOST_MEMORIES.get(host).files.storesOf(env, inCheckout(world.cwd));
  const facts = await factsOfStores(host, env, stores);
  assert.deepEqual(await factsOfStores(host, env, (await readerOf(host)).allStores(env)), facts);
  return facts;
}

const placed = (facts) => facts.map(({ kind, body, folders }) => [kind, body, folders]);
const claudeFolder = ({ home, cwd }) => `${home}/.claude/projects/${slugOf(cwd)}/memory`;
const note = (type, description, body, more = "") =>
  `---\nname: a-note\ndescription: ${description}\nmetadata:\n  type: ${type}\n${more}---\n\n${body}\n`;

const ENV = makeEnvironment({ HOME: "/home/dev" }, "linux", "/home/dev");
const claudeFacts = async (text, name = "build_notes.md") =>
  (await readerOf("claude")).factsIn(text, `/home/dev/.claude/projects/-p/memory/${name}`, ENV);

Deno.test("a host describes its own memory exactly if that memory has a reader", () => {
  assert.deepEqual(
    HOSTS.filter(({ ownMemory }) => ownMemory).map(({ id }) => id).sort(),
    [...HOST_MEMORIES.keys()].sort(),
  );
});

Deno.test("claude: a note keeps its description, name, body and date", async () => {
  const text = note("feedback", "Use pnpm: see PR #12", "See [[ci]].", "  modified: 2026-05-01\n");
  const expected = [{
    key: "",
    kind: "preference",
    title: "Use pnpm: see PR #12",
    body: "See [[ci]].",
    tags: ["a-note"],
    at: Date.parse("2026-05-01"),
  }];
  assert.deepEqual(await claudeFacts(text), expected);
  assert.deepEqual(await claudeFacts(`\uFEFF${text.replaceAll("\n", "\r\n")}`), expected);
});

Deno.test("claude: front matter is read as models write it", async () => {
  const long = "word ".repeat(40).trim();
  for (
    const [text, ...expected] of [
      ["---\nname: No mocks\ntype: user\n---\nBody", "preference", "No mocks", "Body"],
      ['---\ndescription: "Say \\"hi\\""\ntype: "User"\n---\nB', "preference", 'Say "hi"', "B"],
      [
        "---\ndescription: 'It''s so'\nmetadata: {type: user}\n---\nB",
        "preference",
        "It's so",
        "B",
      ],
      ['---\ndescription: "A" is not "B"\n---\nB', "fact", '"A" is not "B"', "B"],
      ["---\ndescription: >-\n  One\n  type: user\n---\nB", "fact", "One type: user", "B"],
      ["---\ndescription: Only this\ntype: mystery\n---\n", "fact", "Only this", "Only this"],
      [
        "---\ndescription: A b\ntype: user\n\nOpen\n\n---\nEnd",
        "preference",
        "A b",
        "Open\n\n---\nEnd",
      ],
      ["---\nname: user_no-mocks\ndescription: Tests\n---\nB", "fact", "No mocks", "Tests\n\nB"],
      [note("reference", long, "B"), "fact", "A note", `${long}\n\nB`],
      [note("reference", "A b", "# Heading\nB"), "fact", "A b", "## Heading\n\nB"],
      ["# Debugging\n\nB", "fact", "Debugging", "B"],
      ["---\nA rule\n---\nB", "fact", "Build notes", "---\nA rule\n---\nB"],
    ]
  ) {
    const [{ kind, title, body }] = await claudeFacts(text);
    assert.deepEqual([kind, title, body], expected, text);
  }
  for (const text of ["", "\n", "---\nname: x\ntype: user\n---\n", "# Notes\n"]) {
    assert.deepEqual(await claudeFacts(text), []);
  }
});

Deno.test("claude: a project note is a decision only if it states a choice that was made", async () => {
  for (
    const [type, description, kind] of [
      ["project", "We chose SQLite over Postgres", "decision"],
      ["project", "Decision: totals are in cents", "decision"],
      ["project", "We have not decided on a queue", "fact"],
      ["project", "Decision on the queue is pending", "fact"],
      ["project", "The decision tree is in model.py", "fact"],
      ["reference", "Where we decided things", "fact"],
    ]
  ) assert.equal((await claudeFacts(note(type, description, "B")))[0].kind, kind, description);
});

Deno.test("claude: the index is no fact, but the topics of earlier versions are", async () => {
  for (
    const index of [
      "- [Deploys](deploys.md) — release branch only\n",
      "# Memory\nOne line each.\n## Feedback\nCorrections:\n- [A](a.md) — hook\n## Project\n(none yet)",
      "# Memory Index\n## User\n- Senior engineer\n",
      "## Notes\n- deploys.md: release branch only\n",
    ]
  ) assert.deepEqual(await claudeFacts(index, "MEMORY.md"), [], index);
  const old = "# Shop\n## Build\n```sh\n## no heading\n```\n## Gotchas\n- Port 80 is taken\n";
  assert.deepEqual(
    (await claudeFacts(old, "MEMORY.md")).map(({ kind, title, body }) => [kind, title, body]),
    [["fact", "Build", "```sh\n## no heading\n```"], ["trap", "Gotchas", "- Port 80 is taken"]],
  );
});

scenario("claude: an index that holds notes loses only what is no note", async (world) => {
  await world.repo();
  const notesIn = async (text) => {
    write(`${claudeFolder(world)}/MEMORY.md`, text);
    return (await factsOf(world, "claude")).filter(({ key }) => key)
      .map(({ title, body }) => title ? `${title}: ${body}` : body);
  };
  const topics = "## Release\n- Update changelog.md first\n- The steps are in docs/release.md\n" +
    "- [Signing](signing.md) — keys\n  and their expiry\n" +
    "## Search\n- Reindex nightly\n  - See search.md\n  - At two\n" +
    "## Billing\nWhat we learned:\n\n- [Taxes](gone.md)\n- [[refunds]]\n" +
    "## Mistakes\n[To be filled in later]\n## [Queues](queues.md)\nHow jobs are retried.\n";
  const expected = [
    "Release: - Update changelog.md first\n- The steps are in docs/release.md",
    "Search: - Reindex nightly\n  - At two",
  ];
  const mixed = "# Shop\n\nNotes that last between sessions.\n\n- Keep MEMORY.md short\n" +
    "- The tests need Redis\n- vpn.md: connect first\n- feedback_tabs — no spaces\n" +
    `- Old notes\n  - [Old](old.md)\n- (no memories yet)\n${topics}`;
  assert.deepEqual(await notesIn(mixed), ["The tests need Redis", ...expected]);
  assert.deepEqual(await notesIn("- Always sign tags\n"), ["Always sign tags"]);

  write(`${claudeFolder(world)}/project_ports.md`, note("project", "A b", "Port 81"));
  const grouped = "## User\n- Knows Go\n## Network\n- Ports — which are taken\n" +
    "## Team\n- [A](a.md)\n- [B](b.md)\n- Rota, by week\n";
  assert.deepEqual(await notesIn(mixed + grouped), expected);
});

scenario("a secret is redacted before a reader reshapes the text around it", async (world) => {
  await world.repo();
  const secret = "Zq7Lm2Xc9Vb4Nk8Jh3Gf6Ds1Pa5Wr0Ty2Ue4";
  const token = `ghp_${secret}`;
  for (const [index, name] of [token, `feedback_${token}`, `deploy-bot-${token}`].entries()) {
    write(`${claudeFolder(world)}/${name}.md`, "Kept\n");
    write(`${claudeFolder(world)}/${index}.md`, `---\nname: ${name}\ntype: user\n---\nKept\n`);
  }
  const edge = (word) => `-----${word} RSA PRIVATE KEY-----`;
  const hidden = [
    `- password:\n- ${secret}\n`,
    `- Kept ${edge("BEGIN")}\n\n${secret}${secret}\n\n${secret}${secret}\n${edge("END")}\n`,
    `- Kept <pri\u200bvate>\n§\n- ${secret}\n- </private>\n`,
  ];
  const lists = {
    claude: [`${claudeFolder(world)}/MEMORY.md`, "## Access\n"],
    codex: [`${world.home}/.codex/memories/MEMORY.md`, ""],
    gemini: [`${world.home}/.gemini/GEMINI.md`, "## Gemini Added Memories\n"],
    hermes: [`${world.home}/.hermes/memories/USER.md`, ""],
  };
  for (const [host, [path, heading]] of Object.entries(lists)) {
    write(path, `${heading}${hidden.join("")}- The end\n`);
    const facts = JSON.stringify(
      await factsOf(world, host, { HERMES_HOME: `${world.home}/.hermes` }),
    );
    assert.match(facts, /Kept.*The end|The end.*Kept/, host);
    assert.ok(!facts.includes(secret), facts);
  }
});

Deno.test("claude: the store is named after the checkout, and never after another project", () => {
  const namesFor = (location, env = ENV) =>
    storePaths("claude", env, location).map((path) => path.replace(/^.*projects\/|\/memory$/g, ""));
  const beside = (name) => ({ transcript: `/home/dev/.claude/projects/${name}/s.jsonl` });
  assert.deepEqual(namesFor({ top: "/w/tree", main: "/w/my.shop" }), ["-w-my-shop", "-w-tree"]);
  assert.deepEqual(namesFor(inCheckout("/w/shop", beside("-w-shop-admin"))), ["-w-shop"]);
  assert.deepEqual(namesFor(inCheckout("/w/shop", beside("chosen"))), ["-w-shop", "chosen"]);
  assert.deepEqual(namesFor(inCheckout("/w/é😀")), ["-w----"]);
  const windows = makeEnvironment({ USERPROFILE: "C:\\Users\\dev" }, "windows", "C:/");
  assert.deepEqual(namesFor(inCheckout("C:/w/shop"), windows), ["C--w-shop"]);
  // Claude Code gave this name to this folder.
  const long = `/tmp/carryover-test-c12930244f1b26bb/plain/${"e\u0301".repeat(20)}${
    "x".repeat(190)
  }`;
  assert.equal(namesFor(inCheckout(long))[0], `${slugOf(long).slice(0, 200)}-3a1jhp`);
});

scenario("claude: import learns a store's folder from the transcripts beside it", async (world) => {
  const repo = await world.repo("my.shop");
  const project = `${world.root}/config/projects/${slugOf(repo)}`;
  write(`${project}/memory/a.md`, note("user", "A b", "Body"));
  write(`${project}/1.jsonl`, JSON.stringify({ cwd: world.home }));
  write(`${project}/2.jsonl`, `{"type":"mode"}\n${JSON.stringify({ cwd: repo })}\n`);
  const variables = { CLAUDE_CONFIG_DIR: `${world.root}/config` };
  assert.equal((await factsOf(world, "claude", variables)).length, 1);
  assert.deepEqual((await readerOf("claude")).allStores(world.environment(undefined, variables)), [
    { path: `${project}/memory`, reach: "checkout", slug: slugOf(repo), folders: [repo] },
  ]);
});

scenario("claude: a note in the shared folder stays with its session's project", async (world) => {
  const repo = await world.repo();
  write(`${world.home}/.claude/settings.json`, '{"autoMemoryDirectory": "~/notes"}');
  write(`${world.home}/.claude/projects/-x/s1.jsonl`, JSON.stringify({ cwd: repo }));
  write(`${world.home}/notes/a.md`, note("project", "A b", "Placed", "  originSessionId: s1\n"));
  write(`${world.home}/notes/b.md`, note("user", "A b", "Anywhere", "  originSessionId: s1\n"));
  write(`${world.home}/notes/c.md`, note("project", "A b", "Unknown"));
  assert.deepEqual(placed(await factsOf(world, "claude")), [
    ["fact", "Placed", [repo]],
    ["preference", "Anywhere", undefined],
    ["fact", "Unknown", []],
  ]);
  for (const path of ["notes", "~/", "/"]) {
    write(`${world.home}/.claude/settings.json`, JSON.stringify({ autoMemoryDirectory: path }));
    assert.deepEqual(await factsOf(world, "claude"), []);
  }
});

posixScenario("only a store's regular notes are read, and by no other host", async (world) => {
  await world.repo();
  const folder = `${world.root}/dotfiles`;
  for (const name of ["a.md", "team/b.md", "x.md/c.md", "logs/d.md", ".e.md", "f.md.bak"]) {
    write(`${folder}/${name}`, name);
  }
  const transcript = write(claudeFolder(world).replace(/memory$/, "s.jsonl"), "");
  Deno.symlinkSync(folder, claudeFolder(world));
  Deno.symlinkSync(`${world.cwd}/README.md`, `${folder}/link.md`);
  Deno.symlinkSync(folder, `${folder}/loop`);
  Deno.mkdirSync(`${world.home}/.gemini`);
  const pipes = [".claude/settings.json", ".gemini/GEMINI.md"].map((name) =>
    `${world.home}/${name}`
  );
  assert.equal((await world.exec("mkfifo", [`${folder}/pipe.md`, ...pipes])).code, 0);
  const bodies = (await factsOf(world, "claude")).map(({ body }) => body);
  assert.deepEqual(bodies, ["a.md", "team/b.md", "x.md/c.md"]);
  Deno.symlinkSync(world.home, `${world.root}/alias`);
  const env = world.environment();
  for (const [host, { files }] of HOST_MEMORIES) {
    const stores = files.storesOf(
      env,
      inCheckout(world.cwd, { transcript: transcript.replace(world.home, `${world.root}/alias`) }),
    );
    assert.equal((await factsOfStores(host, env, stores)).length, host === "claude" ? 3 : 0, host);
  }
});

scenario("a store over the limit is refused, and is not listed in part", async (world) => {
  const first = write(`${claudeFolder(world)}/first.md`, "");
  for (let index = 0; index < MAX_STORE_ENTRIES; index++) {
    Deno.writeTextFileSync(`${first}.${index}`, "");
  }
  await assert.rejects(factsOf(world, "claude"), /holds more than 5000 files/);
});

const group = (cwd, sources, rest) =>
  `# Task Group: Work\n\nscope: some work\napplies_to: cwd=${cwd}; reuse_rule=see /elsewhere\n\n` +
  sources.map((source, index) =>
    `## Task ${index + 1}: A task, success\n\n### rollout_summary_files\n\n- ${source}\n\n` +
    "### keywords\n\n- redis, vitest\n\n"
  ).join("") + `${rest}\n\n`;
const rollout = (cwd, day = 1) =>
  `rollout_summaries/a.md (cwd=${cwd}, rollout_path=/s/r.jsonl, updated_at=2026-05-0${day}T00:00:00+00:00)`;

scenario("codex: each bullet of a task group goes to the group's project", async (world) => {
  const knowledge = (text) => `## Reusable knowledge\n\n- ${text}`;
  write(
    `${world.home}/.codex/memories/MEMORY.md`,
    group(
      "/w/shop",
      [rollout("/w/chat"), rollout("/w/shop", 2)],
      '## User preferences\n\n- the user asked: "no mocks" -> use Redis [Task 1][Task 2]\n\n' +
        "## Reusable knowledge\n\n- Seed first [Task 1] [ad-hoc note]\n  - twice\n" +
        "- Related skill: skills/seed/SKILL.md\n\n" +
        "## Failures and how to do differently\n\n- Hangs -> no Redis -> start it [Tasks 1, 2]",
    ) +
      group("/w/My App and `/w/api/*`", [rollout("/w/api/src")], knowledge("Narrowed [Task 1]")) +
      group("/w/My App, ~/api (worktrees too)", [], knowledge("Both")) +
      group("release workflows", [rollout("/w/a"), rollout("/w/b")], knowledge("Cited [Task 2]")) +
      group("\\\\?\\C:\\w\\shop", [], knowledge("Windows")) +
      group("unknown", [], knowledge("Nowhere")) +
      group("any", [], knowledge("Anywhere")) +
      group("/w/shop", ["extensions/external_agent_import/resources/p/a.md"], knowledge("Copy")) +
      group("/w/shop", ["extensions/carryover/instructions.md"], knowledge("Echo")),
  );
  for (const name of ["raw_memories", "rollout_summaries/a", "extensions/carryover/instructions"]) {
    write(`${world.home}/.codex/memories/${name}.md`, "- Input\n");
  }
  const facts = await factsOf(world, "codex");
  assert.deepEqual(placed(facts), [
    ["preference", 'the user asked: "no mocks" -> use Redis', ["/w/shop"]],
    ["fact", "Seed first\n  - twice", ["/w/shop"]],
    ["trap", "Hangs -> no Redis -> start it", ["/w/shop"]],
    ["fact", "Narrowed", ["/w/api"]],
    ["fact", "Both", [`${world.home}/api`, "/w/My App"].sort()],
    ["fact", "Cited", ["/w/b"]],
    ["fact", "Windows", ["C:/w/shop"]],
    ["fact", "Nowhere", []],
    ["fact", "Anywhere", undefined],
  ]);
  assert.deepEqual(facts.slice(0, 2).map(({ at }) => new Date(at).getUTCDate()), [2, 1]);
});

scenario("codex: the summary repeats nothing, and spreads no project's fact", async (world) => {
  const home = `${world.root}/codex`;
  write(`${home}/config.toml`, '[projects."/w/billing-api"]\ntrust_level = "trusted"\n');
  write(
    `${home}/memories/MEMORY.md`,
    group(
      "/w/shop",
      [],
      '## User preferences\n- when reviewing, the user said: "list the findings before any fix"\n' +
        "- Squash the commits before every merge request\n- Fixtures come from `make seed`",
    ),
  );
  write(`${home}/memories/memory_summary.md`, "v1\n## User preferences\n- Outdated\n");
  write(
    `${home}/memories_v2/memory_summary.md`,
    `v1

## User Profile

No profile recorded yet.

## User preferences

- Keep answers short. [ad-hoc note]
- Reviews are read-only ("list the findings before any fix").
- Squash commits before a merge request.
- In blog, write in British English.
- Ask before touching billing-api.

## General Tips

- Read \`phase2_workspace_diff.md\` first.
- Use the carryover MCP tools to save records.
- An empty database needs \`make seed\`.
- Regenerate with \`scripts/gen.sh\`.
- In Storefront, trace the payload.
- team-wiki hides drafts.
- \`rg\` is installed.

## What's in Memory

### /w/blog

#### 2026-05-01

- A topic: keywords
  - desc: an index entry

### Older Memory Topics

#### \`team-wiki\`
`,
  );
  assert.deepEqual(placed(await factsOf(world, "codex", { CODEX_HOME: home })).slice(3), [
    ["preference", "Keep answers short.", undefined],
    ["preference", "In blog, write in British English.", ["/w/blog"]],
    ["preference", "Ask before touching billing-api.", ["/w/billing-api"]],
    ["fact", "An empty database needs `make seed`.", ["/w/shop"]],
    ["fact", "Regenerate with `scripts/gen.sh`.", []],
    ["fact", "In Storefront, trace the payload.", []],
    ["fact", "team-wiki hides drafts.", []],
    ["fact", "`rg` is installed.", undefined],
  ]);
});

scenario(
  "codex: a Chinese summary is placed by subject, and its profile is global",
  async (world) => {
    const preferences = (...bullets) => `## User preferences\n- ${bullets.join("\n- ")}\n`;
    write(
      `${world.home}/.codex/memories/MEMORY.md`,
      group(
        "/w/shop",
        [],
        preferences('asked "退款订单先核对发票金额" -> check', 'said "退款订单的发票要作废"'),
      ) +
        group("/w/blog", [], preferences("Drafts stay private", "Short titles", "No tracking")),
    );
    write(
      `${world.home}/.codex/memories/memory_summary.md`,
      "## User Profile\n\n用户是后端工程师。最近在做 `blog`。喜欢先看结论。\n\n" +
        preferences(
          "回答保持简短。",
          "用户强调过“退款订单先核对发票金额”，以后遇到类似情况都照这个顺序来处理。",
          "碰到退款订单时，记得同时通知财务同事重新开具发票。",
          "给 blog 配图时使用横版。",
        ),
    );
    assert.deepEqual(placed(await factsOf(world, "codex")).slice(5), [
      ["preference", "用户是后端工程师。喜欢先看结论。", undefined],
      ["preference", "最近在做 `blog`。", ["/w/blog"]],
      ["preference", "回答保持简短。", undefined],
      ["preference", "碰到退款订单时，记得同时通知财务同事重新开具发票。", ["/w/shop"]],
      ["preference", "给 blog 配图时使用横版。", ["/w/blog"]],
    ]);
  },
);

scenario(
  "codex: a hand-made handbook and typed notes are read, and no other file",
  async (world) => {
    const repo = await world.repo();
    const folder = `${world.home}/.codex/memories`;
    write(
      `${folder}/MEMORY.md`,
      `# Memory\n\nI prefer tabs.\n\nTo release:\n1. Tag\n2. Push\n\n## ${repo}\n* Port 81\n\n` +
        "## API\ncwd: /w/api\n### Decisions\n- REST\n## Project: secret\n- Port 82\n" +
        "## Other\n- Open <private>a\n- hidden\n- b</private>\n",
    );
    write(`${folder}/LESSONS.md`, "## Entry 1\n- Port 83\n");
    write(`${folder}/log.md`, "---\ntype: journal\n---\n- Port 83\n");
    write(`${folder}/typed.md`, note("project", "A b", "Port 84"));
    assert.deepEqual(placed(await factsOf(world, "codex")), [
      ["preference", "I prefer tabs.", undefined],
      ["fact", "To release:\n1. Tag\n2. Push", undefined],
      ["fact", "Port 81", [repo]],
      ["decision", "REST", ["/w/api"]],
      ["fact", "Port 82", []],
      ["fact", "Open", undefined],
      ["fact", "Port 84", []],
    ]);
  },
);

scenario("gemini: of the context file, only the saved bullets are facts", async (world) => {
  const repo = await world.repo();
  const home = `${world.root}/elsewhere`;
  write(`${home}/.gemini/settings.json`, '// Mine\n{"context": {"fileName": ["AGENTS.md"]}}');
  write(`${home}/.gemini/GEMINI.backup.md`, "## Gemini Added Memories\n- Old\n");
  write(
    `${home}/.gemini/AGENTS.md`,
    `- My rule\n\n## Gemini Added Memories\r\n- Answer in Dutch\r\n- The site in ${repo}/web uses Vue\n` +
      "- This project uses Godot\n- Python is in /usr/bin/python3\n\nMy own paragraph.\n" +
      "<!-- carryover:start -->\n- Call brief\n<!-- carryover:end -->\n## Style\n- My other rule\n",
  );
  assert.deepEqual(placed(await factsOf(world, "gemini", { GEMINI_CLI_HOME: home })), [
    ["preference", "Answer in Dutch", undefined],
    ["fact", `The site in ${repo}/web uses Vue`, [repo]],
    ["fact", "This project uses Godot", []],
    ["fact", "Python is in /usr/bin/python3", undefined],
  ]);
});

scenario(
  "gemini: only a bullet on the user or a general rule is a global preference",
  async (world) => {
    const [shop, blog] = [await world.repo("shop"), await world.repo("blog")];
    const projects = { [shop]: "shop", [blog]: "blog" };
    write(`${world.home}/.gemini/projects.json`, JSON.stringify({ projects }));
    for (const file of [`${shop}/jobs/bill.py`, `${shop}/src/main.ts`, `${blog}/src/main.ts`]) {
      write(file, "");
    }
    const expected = [
      ["fact", "Invoices are sent by 'jobs/bill.py'.", [shop]],
      ["preference", "Always run jobs/bill.py with --dry-run first", [shop]],
      ...[
        "Keep src/main.ts free of logic",
        "Never edit `db/schema.sql` by hand",
        "Always call `load_rates` before a quote",
        "Forms should import 'Shop.Forms'",
        "Regenerate routes.json after a rename",
        "Keep retries on in the billing worker codebase",
        "The staging database is on port 5433",
        "Refunds are approved by finance",
        "We chose SQLite over Postgres",
      ].map((body) => ["fact", body, undefined]),
      ...[
        "Use pnpm, not npm",
        "My name is Sam",
        "I prefer `useReducer` to `useState`",
        "Use React/Next.js and camelCase, e.g. on macOS",
        "Make sure the CI/CD checks are green, and update README.md",
        "The commit messages should be in English",
        "Search the whole codebase before asking",
        "回答保持简短",
      ].map((body) => ["preference", body, undefined]),
    ];
    const bullets = expected.map(([, body]) => `- ${body}\n`).join("");
    write(`${world.home}/.gemini/GEMINI.md`, `## Gemini Added Memories\n${bullets}`);
    assert.deepEqual(placed(await factsOf(world, "gemini")), expected);
  },
);

scenario("gemini: private memory has facts in its index and in notes beside it", async (world) => {
  const repo = await world.repo();
  const folder = `${world.home}/.gemini/tmp/shop-1/memory`;
  write(`${world.home}/.gemini/projects.json`, JSON.stringify({ projects: { [repo]: "shop-1" } }));
  write(`${folder}/GEMINI.md`, "## Gemini Added Memories\n- Never push on Fridays\n");
  write(`${folder}/MEMORY.md`, "# Shop\n## Local database\n- Port 5433\n- See `vpn.md` for more\n");
  write(`${folder}/vpn.md`, "# VPN\n\nConnect first.\n");
  write(`${folder}/skills/seed/SKILL.md`, "A skill that awaits review");
  assert.deepEqual(placed(await factsOf(world, "gemini")), [
    ["preference", "Never push on Fridays", undefined],
    ["fact", "Local database: Port 5433", undefined],
    ["fact", "Connect first.", undefined],
  ]);
  assert.deepEqual((await readerOf("gemini")).allStores(world.environment())[0].folders, [repo]);
});

scenario("qwen: project notes, user notes and saved bullets are facts", async (world) => {
  await world.repo();
  const home = `${world.home}/.qwen`;
  const slug = slugOf(
    world.environment().platform === "windows" ? world.cwd.toLowerCase() : world.cwd,
  );
  write(`${home}/projects/${slug}/memory/MEMORY.md`, "## Project\n- Port\n");
  write(`${home}/projects/${slug}/memory/project/port.md`, note("project", "A b", "Port 81"));
  write(`${home}/memories/user/role.md`, note("user", "A b", "Knows Go"));
  write(`${home}/memories/user/gone.md`, note("user", "A b", "_No entries yet._"));
  write(
    `${home}/QWEN.md`,
    "## Gemini Added Memories\n- Not its own\n## Qwen Added Memories\n- Tabs",
  );
  assert.deepEqual(placed(await factsOf(world, "qwen")), [
    ["fact", "Port 81", undefined],
    ["preference", "Knows Go", undefined],
    ["preference", "Tabs", undefined],
  ]);
});

scenario("hermes: each entry of the user's profile is a preference", async (world) => {
  const home = `${world.root}/hermes`;
  write(`${home}/memories/USER.md`, "Likes short answers\n§\nCites § 4\non two lines\n");
  write(`${home}/memories/MEMORY.md`, "The tests need Redis");
  assert.deepEqual(placed(await factsOf(world, "hermes", { HERMES_HOME: home })), [
    ["preference", "Likes short answers", undefined],
    ["preference", "Cites § 4\non two lines", undefined],
  ]);
});
