/** What a real host's model writes to the host's own memory reaches the other hosts. */
import assert from "node:assert/strict";
import { excludes, includes, occurrences, read, write } from "../support/world.ts";
import { hostScenario } from "./drivers.ts";

const TITLE = "Deploys: only from the release branch";
const FACT = "The staging cluster rejects images that were built on main";

/** The text that `pattern` captures in the host's request to the model. */
function namedIn(request, pattern) {
  const named = pattern.exec(request)?.[1];
  assert.ok(named, `the host's prompt no longer matches ${pattern}`);
  return named;
}

const briefsIn = (request) => request.match(/<carryover-brief>.*?<\/carryover-brief>/g).join();

function editFile(path, from, to) {
  includes(read(path), from);
  write(path, read(path).replace(from, to));
}

hostScenario(
  "a memory that claude writes in a worktree is told to codex, and not again to claude",
  ["claude", "codex"],
  async (world, { session, install }) => {
    await install();
    const worktree = `${world.root}/work/feature`;
    await world.git(world.cwd, "worktree", "add", "-q", worktree, "-b", "feature");
    let folder;
    const save = (name, content) => (request) => {
      folder = namedIn(request, /memory (?:system )?at `([^`]+)`/);
      return { tool: "Write", input: { file_path: folder + name, content } };
    };
    await session("claude", "Note how we ship", [
      save(
        "deploys.md",
        `---\nname: deploys\ndescription: ${TITLE}\nmetadata:\n  type: feedback\n---\n\n${FACT}\n`,
      ),
      save("MEMORY.md", "- [Deploys](deploys.md) — INDEX-ENTRY\n"),
    ], { cwd: worktree });

    const [toCodex] = (await session("codex", "Ship the cart", [])).requests;
    includes(briefsIn(toCodex), `${TITLE}: ${FACT}`, "agent claude");
    assert.equal(occurrences(toCodex, FACT), 1);
    excludes(toCodex, "INDEX-ENTRY");

    const [toClaude] = (await session("claude", "Ship the cart", [
      { tool: "Bash", input: { command: `: > ${folder}deploys.md` } },
    ])).requests;
    includes(toClaude, "INDEX-ENTRY");
    excludes(briefsIn(toClaude), TITLE, FACT);

    excludes((await session("codex", "Ship the cart", [])).requests[0], TITLE, FACT);
    assert.deepEqual(world.journal().filter(({ error }) => error), []);
  },
);

const WRITERS = {
  gemini: {
    save: (request) => ({
      file_path: namedIn(request, /Private Project Memory\*\* \(`([^`]+)`/),
      content: `# Memory\n\n- Never deploy from main. ${FACT}\n`,
    }),
  },
  qwen: {
    // The driver switches off what is on by default.
    prepare: ({ home }) =>
      editFile(`${home}/.qwen/settings.json`, '"enableManagedAutoMemory":false', ""),
    save: (request) => ({
      file_path: `${namedIn(request, /`([^`]+\/projects\/[^`/]+\/memory)`/)}/feedback/deploys.md`,
      content: `---\nname: Deploys\ndescription: ${TITLE}\ntype: feedback\n---\n\n${FACT}\n`,
    }),
  },
};

for (const [host, { prepare, save }] of Object.entries(WRITERS)) {
  hostScenario(
    `a memory that ${host} writes is in the project's brief`,
    [host],
    async (world, { session, install }) => {
      prepare?.(world);
      await install();
      await session(host, "Note how we ship", [
        (request) => ({ tool: "write_file", input: save(request) }),
      ]);
      const [record, ...others] = world.files(/\/records\//);
      assert.deepEqual(others, []);
      includes(read(record), "kind: preference", `agent: ${host}`, FACT);
      includes(await world.ok("brief"), FACT);
      excludes(await world.ok("brief", { cwd: await world.repo("other") }), FACT);
    },
  );
}

const summaryWith = (preference) =>
  `v1\n\n## User Profile\n\n## User preferences\n\n- ${preference}\n\n## General Tips\n\n## What's in Memory\n`;

/** Each version of Codex's memory: its folder, and what its memory agent writes there. */
const CODEX_VERSIONS = {
  v1: (repo) => ({
    "MEMORY.md":
      `# Task Group: Deploys\n\nscope: shipping\napplies_to: cwd=${repo}; reuse_rule=here\n\n` +
      `## User preferences\n\n- ${FACT} [Task 1]\n`,
    "memory_summary.md": summaryWith(FACT),
  }),
  v2: () => ({ "memory_summary.md": summaryWith(FACT) }),
};

for (const [version, filesFor] of Object.entries(CODEX_VERSIONS)) {
  hostScenario(
    `what the memory agent of codex writes in ${version} is told once to claude`,
    ["claude", "codex"],
    async (world, { session, install }) => {
      await install();
      const cmd = Object.entries(filesFor(world.cwd))
        .map(([name, text]) => `cat > ${name} <<'END'\n${text}END\n`).join("");
      // The memory agent runs beside the session, in its memory folder, and ends with the session.
      const written = Promise.withResolvers();
      const step = async (request) => {
        if (!request.includes("phase2_workspace_diff")) await written.promise;
        else if (request.includes("function_call_output")) written.resolve();
        else return { tool: "exec_command", input: { cmd } };
        return { text: "Done." };
      };
      const flags = ["-c", "features.memories=true", "-c", `memories.version="${version}"`];
      await session("codex", "Ship the cart", [step, step, step], { flags }).finally(
        written.resolve,
      );

      const [toClaude] = (await session("claude", "Ship the cart", [])).requests;
      includes(briefsIn(toClaude), FACT, "agent codex");
      const [record, ...others] = world.files(/\/records\//);
      assert.deepEqual(others, []);
      assert.equal(record.includes("/global/"), version === "v2");
    },
  );
}
