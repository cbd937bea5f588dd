import assert from "node:assert/strict";
import {
  excludes,
  includes,
  posixScenario,
  program,
  read,
  scenario,
  snapshot,
  write,
} from "../../support/world.ts";

const IDENTITY = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
const commit = (world, flags = [], options = {}) =>
  world.exec("git", [...IDENTITY, "commit", "-qm", "x", ...flags], options);

async function stage(world, files, cwd = world.cwd) {
  for (const [name, text] of Object.entries(files)) write(`${cwd}/${name}`, text);
  await world.git(cwd, "add", "-A");
}

const findings = async (world, ...flags) =>
  JSON.parse((await world.run(["guard", "check", "--json", ...flags])).out).findings.map((
    { path },
  ) => path).sort();

scenario(
  "the guard refuses memory and pasted briefs, and never the product's own files",
  async (world) => {
    await world.repo();
    await world.install("all", "local");
    const brief = await world.ok("brief");
    const blocked = [
      ".agents/plans/a b.md",
      ".Agents/Plans/deep/計画.txt",
      "Memory.MD",
      "memory/notes.md",
      "app/MEMORY.md",
      "notes/x.scratch",
    ];
    const allowed =
      "README.md PRODUCT.PRD FEATURES.md PLAN.md .agents/specs/index.PRD .agents/specs/MEMORY.md src/memory/cache.ts src/memory/design.md docs/memory.md memory/pool.c memory/kept.md"
        .split(" ");
    world.configure("guard:\n  block: ['*.scratch']\n  allow: [memory/kept.md]\n");
    await stage(world, {
      ...Object.fromEntries([...blocked, ...allowed].map((name) => [name, "x"])),
      "pasted.txt": `see:\n${brief}`,
      "parser.ts": '"<carryover-brief>"',
    });
    const expected = [...blocked, "pasted.txt"].sort();
    assert.deepEqual(await findings(world), expected);
    includes(
      (await world.run("guard check")).err,
      "Move the memory files",
      "brief out of pasted.txt",
    );
    await world.git(world.cwd, "commit", "-qm", "x");
    assert.deepEqual([await findings(world), await findings(world, "--all")], [[], expected]);
  },
);

posixScenario(
  "through real git: first commit, -a, renames, deletions, merges, worktrees and the bypasses",
  async (world) => {
    const cwd = world.cwd = write(`${world.root}/repo/notes.md`, "n").replace("/notes.md", "");
    await world.git(cwd, "init", "-q", "-b", "main");
    await world.ok("guard install");
    await stage(world, { "MEMORY.md": "m" });
    const refused = await commit(world);
    assert.equal(refused.code, 1);
    includes(refused.err, "MEMORY.md", "carryover import MEMORY.md && git rm --cached MEMORY.md");
    assert.equal((await commit(world, [], { env: { SKIP_MEMO_HOOK: "1" } })).code, 0);
    write(`${cwd}/MEMORY.md`, "changed");
    assert.equal((await commit(world, ["-a"])).code, 1);
    await world.git(cwd, "checkout", "-qb", "side");
    assert.equal((await commit(world, ["-a", "--no-verify"])).code, 0);
    await world.git(cwd, "checkout", "-q", "main");
    await world.git(cwd, "merge", "-q", "--no-ff", "--no-commit", "side");
    assert.equal((await commit(world)).code, 0);
    await world.git(cwd, "rm", "-q", "MEMORY.md");
    assert.equal((await commit(world)).code, 0);
    const tree = `${world.root}/tree`;
    await world.git(cwd, "worktree", "add", "-q", tree);
    await world.git(tree, "mv", "notes.md", "MEMORY.md");
    assert.equal((await commit(world, [], { cwd: tree })).code, 1);
    assert.equal((await world.json("guard remove", { cwd: tree })).status, "removed");
    assert.equal((await commit(world, [], { cwd: tree })).code, 0);
  },
);

posixScenario(
  "an existing hook stays, can still fail the commit, and comes back byte for byte",
  async (world) => {
    await world.repo();
    const original = new Uint8Array([
      ...new TextEncoder().encode("#!/usr/bin/env bash\nset -e # "),
      0xe9,
      ...new TextEncoder().encode("\nexec test ! -e veto"),
    ]);
    const hook = write(`${world.cwd}/.git/hooks/pre-commit`, original, { mode: 0o750 });
    assert.deepEqual([
      (await world.json("guard install")).status,
      (await world.json("guard install")).status,
    ], ["installed", "unchanged"]);
    assert.deepEqual(
      world.files(/pre-commit/, "state/backups").map((path) => Deno.readFileSync(path)),
      [original],
    );
    for (const [name, code] of [["fine", 0], ["veto", 1], ["MEMORY.md", 1]]) {
      await stage(world, { [name]: "x" });
      assert.equal((await commit(world)).code, code, name);
      await world.git(world.cwd, "reset", "-q", "--hard");
    }
    await world.ok("guard remove");
    assert.deepEqual([Deno.readFileSync(hook), Deno.statSync(hook).mode & 0o777], [
      original,
      0o750,
    ]);
  },
);

posixScenario("a hook that is not ours to edit gets its line printed", async (world) => {
  const repo = await world.repo();
  const setups = [
    [
      () => write(`${repo}/.git/hooks/pre-commit`, "#!/usr/bin/env python3\n", { mode: 0o755 }),
      "not a shell script",
    ],
    [() => world.git(repo, "config", "core.hooksPath", ".githooks"), ".githooks/pre-commit"],
    [() => write(`${repo}/.pre-commit-config.yaml`, "repos: []\n"), "- repo: local"],
  ];
  for (const [setUp, expected] of setups) {
    await setUp();
    const before = [snapshot(repo), snapshot(`${repo}/.git`)];
    includes(await world.ok("guard install"), expected, "carryover-guard");
    assert.deepEqual([snapshot(repo), snapshot(`${repo}/.git`)], before);
  }
});

posixScenario("with the executable broken or gone, the guard warns and allows", async (world) => {
  await world.repo();
  world.executable = write(`${world.root}/copy/carryover`, Deno.readFileSync(world.executable), {
    mode: 0o755,
  });
  await world.ok("guard install");
  const losses = [
    () => write(world.executable, "#!/bin/sh\nexit 1\n"),
    () => Deno.removeSync(world.executable),
    () => {
      write(`${world.cwd}/bin/carryover`, "#!/bin/sh\n", { mode: 0o755 });
      world.env.PATH += ":bin";
    },
    () => Deno.removeSync(world.store, { recursive: true }),
  ];
  for (const [index, lose] of losses.entries()) {
    lose();
    await stage(world, { "MEMORY.md": `${index}` });
    const { code, err } = await commit(world);
    assert.equal(code, 0);
    includes(err, "carryover:", "allow");
  }
  excludes(read(`${world.cwd}/.git/hooks/pre-commit`), "\r");
}, { homeName: `o'neil $x é` });

posixScenario(
  "whichever call to git fails, a commit is refused or gets a warning",
  async (world) => {
    await world.repo();
    await world.ok("guard install");
    await stage(world, { "pasted.txt": await world.ok("brief") });
    const failing = (call) => {
      const script = `case " $* " in *" ${call} "*) exit 129 ;; esac\nexec ${program("git")} "$@"`;
      write(`${world.root}/bin/git`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
      return { env: { PATH: `${world.root}/bin:${world.env.PATH}` } };
    };
    const hook = (call) => world.exec(`${world.cwd}/.git/hooks/pre-commit`, [], failing(call));
    for (const call of ["rev-parse", "diff", "grep", "cat-file"]) {
      includes((await hook(call)).err, "the guard could not run", "git failed");
    }
    await stage(world, { "MEMORY.md": "m" });
    assert.equal((await hook("grep")).code, 1);
    for (const call of ["rev-parse", "diff"]) {
      const { checks } = JSON.parse((await world.run("doctor --json", failing(call))).out);
      assert.equal(checks.find(({ id }) => id === "guard").status, "fail", call);
    }
  },
);
