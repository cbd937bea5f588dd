/** What the bridge's prefilter must do under any shell. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { writeWordLists } from "../../src/events/prefilter/word_lists.ts";
import { renderBridge } from "../../src/install/templates.ts";
import { exists, removeFile } from "../../src/system/files.ts";
import { inProcess } from "./in_process.ts";
import { encoded } from "./powershell_lines.ts";
import { seeded } from "./property.ts";
import { steps, storyOf } from "./story.ts";
import { posixScenario, read, write } from "./world.ts";

/** Some shells compare times in whole seconds, so files are dated well back, each a second later. */
let past = Date.now() - 3_600_000;
export const backdate = (path) => Deno.utimeSync(path, new Date(past += 1001), new Date(past));

/** A project, and a bridge whose executable only notes what it was given. */
export async function gated(world, shell = ["/bin/sh"]) {
  const memory = inProcess(world);
  await memory.remember("fact", "First", "Makes the project");
  const { context, project } = await memory.open();
  const [given, stub] = [`${world.root}/given`, `${world.root}/stub`];
  backdate(write(stub, `#!/bin/sh\ncat >${given}\n`, { mode: 0o755 }));
  const bridge = write(`${world.root}/bridge`, renderBridge(memory.env, stub));
  backdate(bridge);
  const traps = `${world.store}/vault/projects/${project.id}/records/trap`;
  return {
    memory,
    traps,
    stub,
    bridge,
    /** Starts a pre-tool hook, and leaves its input open. */
    startBridge: () =>
      world.start(shell[0], [...shell.slice(1), bridge, "pre-tool", "--host", "claude"]),
    refresh: () => writeWordLists(context),
    /** Writes the one trap by hand, with these keys. */
    setTrap(keys, slug = "only") {
      const head = Object.entries(keys).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
      backdate(
        write(`${traps}/${slug}.md`, `---\ntitle: Mind this\n${head.join("")}---\nIt bites`),
      );
      backdate(traps);
    },
    /** Whether the bridge starts the executable. If so, that must get the payload unchanged. */
    async starts(payload, { event = "pre-tool", host = "claude", env } = {}) {
      const input = typeof payload === "string" ? payload : JSON.stringify(payload);
      removeFile(given);
      const args = [...shell.slice(1), bridge, event, "--host", host];
      const result = await world.exec(shell[0], args, { input, env });
      assert.deepEqual(result, { code: 0, out: "", err: "" });
      if (exists(given)) assert.equal(read(given), input);
      return exists(given);
    },
  };
}

export const edit = (cwd, file_path, more = {}) => ({
  cwd,
  tool_name: "Edit",
  tool_input: { file_path, ...more },
});

const pick = (...values) => fc.constantFrom(...values);
const NAMES = [
  ...["src", "api", "db", "cart.ts", "up.sql", "Makefile", ".env", "x.tsx", "api", "cart.ts"],
  ...["café", "cafe\u0301", "文档", "😀.md", "\u2028", "Ёж", "a b", "it's", 'q"q', "a\tb", "a&b<"],
  ...["[id]", "(group)", "a+b", "$x", "a|b", "!no", "{a,b}", "-n", "%s", "a:b"],
];

/** Ways to make a part of a glob from a name, most of which match it. */
const wilder = fc.oneof({ arbitrary: fc.constant((name) => name), weight: 8 }, {
  arbitrary: pick(
    () => "*",
    () => "**",
    (name) => `**/${name}`,
    (name) => `${name}/**`,
    (name) => `*${name.slice(1)}`,
    (name) => `${name.slice(0, -1)}?`,
    (name) => `{${name},other}`,
    (name) => `*.{md,${name.split(".").at(-1)}}`,
    (name) => `[${name[0]}z]${name.slice(1)}`,
    (name) => `(${name}|other)*`,
    (name) => `other|${name}*`,
    (name) => `\\${name}*`,
    () => "!other*",
    () => "other",
  ),
  weight: 7,
});

/** Ways to name a file of the project, as a folder to start from and a path. */
const spelling = fc.oneof({
  arbitrary: pick(
    (top, parts) => [top, `${top}/${parts.join("/")}`],
    (top, parts) => [top, `./${parts.join("/")}`],
    (top, parts) => [[top, ...parts.slice(0, -1)].join("/"), parts.at(-1)],
  ),
  weight: 2,
}, {
  arbitrary: pick(
    (top, parts) => [top, parts.join("//")],
    (top, parts) => [top, parts.join("/./")],
    (top, parts) => [top, parts.join("/gone/../")],
    (top, parts) => [top, parts.join("\\")],
    (top, parts) => {
      const [link, target] = [`${top}-link`, `${top}/${parts[0]}`];
      removeFile(link);
      Deno.symlinkSync(target, link);
      return [top, [link, ...parts.slice(1)].join("/")];
    },
  ),
  weight: 1,
});

const patch = (path) => `*** Begin Patch\n*** Update File: ${path}\n@@\n-{\n+"}\\\n*** End Patch`;
const editing = pick(
  (file_path) => ["Edit", { old_string: '"}}\\', file_path, new_string: '{"a": "\\\\"}' }],
  (filePath) => ["write", { filePath }],
  (TargetFile) => ["replace_file_content", { TargetFile }],
  (path) => ["edit_files", { files: [{ path: "first" }, { path }] }],
  (path) => ["Edit", JSON.stringify({ path })],
  (path) => ["apply_patch", { command: patch(path) }],
  (path) => ["apply_patch", patch(path)],
);

const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** JSON as Node, Python, Go and PHP write it, and with letters escaped for no reason. */
const encoding = pick(
  (value) => JSON.stringify(value),
  (value) => `\uFEFF${JSON.stringify(value, null, 1)}`,
  (value) => JSON.stringify(value, null, "\t").replaceAll("\n", "\r\n"),
  (value) => JSON.stringify(value).replace(/[^ -~]/g, escaped),
  (value) => JSON.stringify(value).replace(/[<>&]/g, escaped),
  (value) => JSON.stringify(value).replaceAll("/", "\\/"),
  (value) => JSON.stringify(value).replace(/[_ip]/g, escaped),
);

/** A trap on files, and a call that edits a file near them. */
const fileCase = fc.tuple(
  fc.array(fc.tuple(pick(...NAMES), wilder), { minLength: 1, maxLength: 3 }),
  pick(0, 0, 0, 1),
  spelling,
  editing,
).map(([named, skipped, spell, call]) => (top) => {
  const glob = named.slice(-named.length + skipped).map(([name, make]) => make(name)).join("/");
  const [cwd, path] = spell(top, named.map(([name]) => name));
  const [tool_name, tool_input] = call(path);
  return { keys: { paths: [glob.toWellFormed()] }, payload: { tool_name, tool_input, cwd } };
});

const PATTERNS = ["pnpm db:migrate", "rm -rf", "git push --force", "部署.sh", "*.sh up", "make"];
const typing = pick(
  (word) => word,
  (word) => word,
  (word) => `"${word}"`,
  (word) => `${word.slice(0, 2)}'${word.slice(2)}'`,
  (word) => `${word[0]}\\${word.slice(1)}`,
  (word) => `${word[0]}\\\n${word.slice(1)}`,
  (word) => `$'${word}'`,
  () => "other",
);

/** A trap on a command, and a line that runs something near it. */
const commandCase = fc.tuple(
  pick(...PATTERNS),
  fc.array(typing, { minLength: 3, maxLength: 3 }),
  pick("", "cd api && ", "CI=1 ", "echo 'é \"}' | ", "(true; "),
  pick("pre-tool", "post-tool"),
).map(([pattern, ways, before, event]) => (top) => {
  const words = pattern.replace("*", "db").split(" ").map((word, at) => ways[at](word));
  const command = before + words.join(" ") + (before.startsWith("(") ? ")" : "");
  const transcript_path = write(`${top}/../transcript.jsonl`, "");
  const payload = { tool_name: "Bash", tool_input: { command }, cwd: top, transcript_path };
  return { keys: { commands: [pattern] }, payload, event };
});

/** `shell` is the command that runs a script. */
export function gateProperty(name, shell, runs) {
  posixScenario(`the prefilter under ${name} never hides a reminder`, async (world) => {
    const { memory, setTrap, refresh, starts } = await gated(world, shell);
    const seen = { reminded: 0, quiet: 0 };
    const holds = async (make, encode) => {
      const { keys, payload, event = "pre-tool" } = make(memory.cwd);
      setTrap(keys);
      await refresh();
      const reply = await memory.hook(event, "claude", payload);
      const started = await starts(encode(payload), { event });
      assert.ok(started || !reply, `${JSON.stringify(keys)} is hidden in ${encode(payload)}`);
      seen.reminded += Number(!!reply);
      seen.quiet += Number(!started);
    };
    await fc.assert(
      fc.asyncProperty(fc.oneof(fileCase, fileCase, commandCase), encoding, holds),
      seeded(runs),
    );
    assert.ok(seen.reminded > runs / 3 && seen.quiet > 0, JSON.stringify(seen));
  });
}

/** PowerShell ignores case, and has other escapes. */
export function gatePowerShell(name, shell) {
  posixScenario(
    `the prefilter under ${name} lets PowerShell's spellings through`,
    async (world) => {
      const { memory, setTrap, refresh, starts } = await gated(world, shell);
      setTrap({ commands: ["terraform destroy"] });
      await refresh();
      const lines = [
        "& TerraForm destroy",
        "& terra`form destroy",
        'cmd /c "terr^aform destroy"',
        `PWSH -enc ${encoded("terraform destroy")}`,
      ];
      // A long call is searched by grep, and a short call by the shell.
      for (const description of ["", "x".repeat(60_000)]) {
        const call = (command) => ({
          cwd: memory.cwd,
          tool_name: "Bash",
          tool_input: { command, description },
        });
        for (const line of lines) {
          assert.match(await memory.hook("pre-tool", "claude", call(line)), /Mind this/, line);
          assert.ok(await starts(call(line)), line);
        }
        assert.ok(!await starts(call("& tofu destroy")));
      }
    },
  );
}

/** Error lines, with what may differ from one time to the next. */
const ERRORS = {
  "a path": (top, n) => `Error: Cannot find module '${top}/dist/a.js' after ${n} tries`,
  "the project's folder": (top, n) => `src/a.ts:${n}:7: error TS2307: none in ${top} or above it`,
  "a hash": (_, n) => `fatal: commit ${n}abcdef0 is "unknown" & <gone> for a/b`,
  "no Latin letter": (_, n) => `找不到模块 ${n}`,
  "a secret": () => "fatal: token=hunter2hunter2x9",
  "a long tail": (_, n) => `fatal: ${"x-".repeat(100)} past what is compared ${"ab"[n % 2]}`,
};
const printing = pick(
  (line) => line,
  (line) => `compiling\r\n  ${line}\r\n`,
  (line) => line.replace(/[a-z]+/gi, "\x1b[31m$&\x1b[0m"),
  (line) => `web:build: ${line}`,
);

/** Each error gets a home of its own: the words of one would open the prefilter for another. */
export function hintGateProperty(name, shell, runs) {
  for (const [trait, error] of Object.entries(ERRORS)) {
    posixScenario(
      `the prefilter under ${name} lets through a known error with ${trait}`,
      async (world) => {
        const { memory, refresh, starts } = await gated(world, shell);
        const story = await storyOf(world, memory);
        for (const n of [10, 20]) {
          const failed = steps.fail("make build", error(memory.cwd, n));
          await story.session(["Build", failed, steps.run("make vendor"), steps.run("make build")]);
        }
        await refresh();
        const transcript_path = write(`${world.root}/live.jsonl`, "");
        const holds = async (n, print, program, encode) => {
          const payload = {
            cwd: memory.cwd,
            transcript_path,
            tool_name: "Bash",
            tool_input: { command: `${program} build` },
            error: `Exit code 2\n${print(error(memory.cwd, n))}`,
          };
          assert.match(await memory.hook("post-tool", "claude", payload), /make vendor/);
          assert.ok(await starts(encode(payload), { event: "post-tool" }));
        };
        await fc.assert(
          fc.asyncProperty(fc.nat(99), printing, pick("make", "ma'ke'"), encoding, holds),
          seeded(runs),
        );
      },
    );
  }
}

/** The two ways in which the bridge saves processes: a list's quick test, and an empty list. */
export function gateShortcuts(name, shell) {
  posixScenario(`the prefilter under ${name} needs grep only for a long call`, async (world) => {
    const { memory, setTrap, refresh, starts } = await gated(world, shell);
    const [ran, injected] = [`${world.root}/grep-ran`, `${world.root}/injected`];
    write(`${world.root}/tools/grep`, `#!/bin/sh\n: >${ran}\nPATH=/usr/bin:/bin exec grep "$@"\n`, {
      mode: 0o755,
    });
    const env = { PATH: `${world.root}/tools` };
    const outcomeOf = async (path, size = 0) => {
      removeFile(ran);
      const started = await starts(edit(memory.cwd, path, { new_string: "x".repeat(size) }), {
        env,
      });
      return { started, usedGrep: exists(ran) };
    };
    const hostile = [
      `a/b';touch ${injected};'`,
      "a/b/`touch " + injected + "`",
      `a/b/$x;touch ${injected}`,
    ];
    const many = Array.from({ length: 20 }, (_, index) => `lib/part${index}/**`);
    setTrap({ paths: ["src/**", ...hostile, ...many] });
    await refresh();
    // BusyBox may run its own grep, whatever is on the PATH.
    const { usedGrep } = await outcomeOf("src/a.ts");
    assert.ok(usedGrep || name === "busybox");
    assert.deepEqual(await outcomeOf("docs/a.md"), { started: false, usedGrep: false });
    assert.deepEqual(await outcomeOf("docs/a.md", 40_000), { started: false, usedGrep });
    for (const path of ["src/a.ts", ...hostile]) assert.ok((await outcomeOf(path)).started, path);
    assert.ok(!exists(injected));

    const quickTest = `${world.store}/state/cache/_triggers/pre-tool.sh`;
    const faults = {
      "cut short": () => write(quickTest, read(quickTest).slice(0, 70)),
      "empty": () => write(quickTest, ""),
      "from earlier lists": () => backdate(write(quickTest, "lacks_words=1\n")),
      "missing": () => removeFile(quickTest),
    };
    for (const [fault, cause] of Object.entries(faults)) {
      cause();
      const started = [
        (await outcomeOf("src/a.ts")).started,
        (await outcomeOf("docs/a.md")).started,
      ];
      assert.deepEqual(started, [true, false], fault);
    }
  });

  posixScenario(
    `the prefilter under ${name} takes any call while no trap can fire`,
    async (world) => {
      const { memory, setTrap, refresh, starts, traps, startBridge } = await gated(world, shell);
      setTrap({});
      await refresh();
      const child = startBridge();
      assert.deepEqual([await new Response(child.stdout).text(), (await child.status).code], [
        "",
        0,
      ]);
      assert.ok(exists(`${world.store}/state/journal/claude.gated`));
      // A host may write a large payload after the bridge has ended, and must not get a broken pipe.
      const writer = child.stdin.getWriter();
      await writer.write(new Uint8Array(1_000_000));
      await writer.close();

      const call = edit(memory.cwd, "src/a.ts");
      assert.equal(await starts(call), false);
      write(`${traps}/only.md`, "---\ntitle: Edited in place\npaths: [src/**]\n---\n");
      assert.equal(await starts({ ...call, tool_input: { command: "ls" } }), true);
    },
  );
}

export function gateTimeLimit(name, shell) {
  posixScenario(
    `the prefilter under ${name} outlasts no silent host or hung executable`,
    async (world) => {
      const { memory, setTrap, refresh, stub, startBridge } = await gated(world, shell);
      const fire = async (script, input) => {
        backdate(write(stub, `#!/bin/sh\n${script}\n`));
        const child = startBridge();
        // The pipe stays open.
        if (input) await child.stdin.getWriter().write(new TextEncoder().encode(input));
        return [await new Response(child.stdout).text(), (await child.status).code];
      };
      setTrap({ paths: ["src/**"] });
      await refresh();
      const call = JSON.stringify(edit(memory.cwd, "src/a.ts"));
      assert.deepEqual(await fire("echo whole é", call), ["whole é\n", 0]);
      assert.deepEqual(await fire("echo half; exit 2", call), ["", 0]);
      assert.deepEqual(await fire("echo half; trap '' TERM; exec sleep 20", call), ["", 0]);
      assert.deepEqual(await fire("echo unasked"), ["", 0]);
    },
  );
}
