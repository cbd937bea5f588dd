/** A scratch home with an emptied environment, in which the real executable and real git run. */
import assert from "node:assert/strict";
import { dirname, normalize } from "pathe";
import { DIST, ROOT } from "../../scripts/build/project.ts";
import { currentEnvironment, makeEnvironment } from "../../src/system/environment.ts";
import { walkFiles } from "../../src/system/files.ts";
import { findPrograms } from "../../src/system/programs.ts";

export { ROOT };
export const EXECUTABLE = normalize(
  Deno.env.get("CARRYOVER_TEST_EXECUTABLE") ?? `${DIST}/bundle/carryover`,
);
const IS_WINDOWS = Deno.build.os === "windows";
/** Where the executable takes itself to be. `deno task test:as` sets that. */
export const PLATFORM = Deno.env.get("CARRYOVER_TEST_PLATFORM") ?? Deno.build.os;
export const program = (name) => findPrograms(currentEnvironment(), name)[0];
const SYSTEM_PATH = IS_WINDOWS ? Deno.env.get("PATH") : `${dirname(program("git"))}:/usr/bin:/bin`;

const decode = (bytes) => new TextDecoder().decode(bytes);
export const read = (path) => Deno.readTextFileSync(path);
export const readJson = (path) => JSON.parse(read(path));
export const fixture = (name) => read(`${ROOT}/tests/fixtures/${name}`);
export const occurrences = (text, part) => text.split(part).length - 1;
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export function write(path, content, options = {}) {
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeFileSync(
    path,
    typeof content === "string" ? new TextEncoder().encode(content) : content,
    options,
  );
  return path;
}

export function includes(text, ...parts) {
  for (const part of parts) {
    assert.ok(text.includes(part), `missing ${JSON.stringify(part)} in:\n${text.slice(0, 3000)}`);
  }
}

export function excludes(text, ...parts) {
  for (const part of parts) {
    assert.ok(!text.includes(part), `found ${JSON.stringify(part)} in:\n${text.slice(0, 3000)}`);
  }
}

/** Every file, link and folder below `folder`, with its content. `.git` is left out. */
export function snapshot(folder, skipped = [], prefix = "") {
  const found = {};
  for (const { name, isDirectory, isSymlink } of Deno.readDirSync(folder)) {
    const [path, key] = [`${folder}/${name}`, prefix + name];
    if (name === ".git" || skipped.includes(key)) continue;
    if (isDirectory) Object.assign(found, { [`${key}/`]: "" }, snapshot(path, skipped, `${key}/`));
    else if (isSymlink) found[key] = `-> ${Deno.readLinkSync(path)}`;
    else found[key] = Array.from(Deno.readFileSync(path), (b) => String.fromCharCode(b)).join("");
  }
  return found;
}

const newRoot = () =>
  normalize(Deno.realPathSync(Deno.makeTempDirSync({ prefix: "carryover-test-" })));

/** `homeName` lets a test give the home folder an awkward name. */
export function makeWorld(homeName = "home", root = newRoot()) {
  const home = `${root}/${homeName}`;
  Deno.mkdirSync(home, { recursive: true });
  const children = [];
  const world = {
    root,
    home,
    store: `${home}/.carryover`,
    executable: EXECUTABLE,
    cwd: home,
    env: {
      HOME: home,
      PATH: SYSTEM_PATH,
      GIT_CONFIG_NOSYSTEM: "1",
      // Servers and their clients share it, unless a test gives them their own.
      CARRYOVER_TOKEN: "the-token-of-every-test",
      ...IS_WINDOWS && { USERPROFILE: home, SystemRoot: Deno.env.get("SystemRoot"), TEMP: root },
    },

    /** The `Environment` that code under test sees in this world. */
    environment: (platform = PLATFORM, more = {}) =>
      makeEnvironment({ ...world.env, ...more }, platform, world.cwd),

    start(command, args, { cwd = world.cwd, env = {}, ...more } = {}) {
      const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" };
      const child = new Deno.Command(command, {
        args,
        cwd,
        clearEnv: true,
        env: { ...world.env, ...env },
        ...pipes,
        ...more,
      }).spawn();
      children.push(child);
      return child;
    },

    async exec(command, args, { input = "", ...options } = {}) {
      const child = world.start(command, args, options);
      const writer = child.stdin.getWriter();
      const bytes = typeof input === "string" ? new TextEncoder().encode(input) : input;
      writer.write(bytes).then(() => writer.close()).catch(() => {});
      const { code, stdout, stderr } = await child.output();
      return { code, out: decode(stdout), err: decode(stderr) };
    },

    /** Runs carryover. Arguments are a list, or a string of words. */
    run: (args, options) =>
      world.exec(world.executable, typeof args === "string" ? args.split(" ") : args, options),

    async ok(args, options) {
      const { code, out, err } = await world.run(args, options);
      assert.equal(code, 0, `carryover ${args} exited ${code}: ${err}${out}`);
      return out;
    },

    async json(args, options) {
      return JSON.parse(
        await world.ok([...typeof args === "string" ? args.split(" ") : args, "--json"], options),
      );
    },

    async git(cwd, ...args) {
      const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
      const { code, out, err } = await world.exec("git", [...identity, ...args], { cwd });
      assert.equal(code, 0, `git ${args.join(" ")}: ${err}`);
      return out.trim();
    },

    /** A repository with one commit. The first one becomes the working directory. */
    async repo(name = "shop", remote) {
      const path = dirname(
        write(`${root}/work/${name}/README.md`, `${name} ${crypto.randomUUID()}\n`),
      );
      await world.git(path, "init", "-q", "-b", "main");
      await world.git(path, "add", ".");
      await world.git(path, "commit", "-qm", "First");
      if (remote) await world.git(path, "remote", "add", "origin", remote);
      if (world.cwd === home) world.cwd = path;
      return path;
    },

    async remember(kind, title, body, ...flags) {
      return (await world.json([
        "remember",
        "--kind",
        kind,
        "--title",
        title,
        "--body",
        body,
        ...flags,
      ])).id;
    },

    /** Fires a hook, and gives its reply. */
    async hook(event, host, payload, options) {
      const input = JSON.stringify({ cwd: world.cwd, ...payload });
      const { code, out, err } = await world.run(["hook", event, "--host", host], {
        input,
        cwd: root,
        ...options,
      });
      assert.deepEqual([code, err], [0, ""]);
      return out.trim();
    },

    /** The context in the reply to a hook that speaks as Claude Code does. */
    async context(event, payload, host = "claude") {
      return JSON.parse(await world.hook(event, host, payload) || "{}").hookSpecificOutput
        ?.additionalContext ?? "";
    },

    install: (hosts, scope = "global", ...flags) =>
      world.json(["install", "--host", hosts, "--scope", scope, "--apply", "--yes", ...flags]),
    uninstall: (hosts, scope = "global") =>
      world.json(["uninstall", "--host", hosts, "--scope", scope, "--yes"]),
    configure: (text) => write(`${world.store}/config.yaml`, text),
    files: (pattern, folder = "vault") =>
      [...walkFiles(`${world.store}/${folder}`)].filter((path) => pattern.test(path)).sort(),
    /** Everything that carryover has written, as one text. */
    stored: () => [...walkFiles(world.store)].map(read).join("\n"),
    lines: (pattern, folder) =>
      world.files(pattern, folder).flatMap((path) => read(path).trim().split("\n")).map((line) =>
        JSON.parse(line)
      ),
    entries: () => world.lines(/\/sessions\/.*\.jsonl$/),
    said: () => world.entries().flatMap(({ text }) => text ?? []),
    journal: () => world.lines(/\.jsonl$/, "state/journal"),

    async close() {
      for (const child of children) {
        try {
          child.kill("SIGKILL");
        } catch {
          // It has ended.
        }
      }
      await Promise.all(children.map((child) => child.status));
      if (Deno.env.get("CARRYOVER_TEST_KEEP")) return;
      // A real host may exit while its last hook is still writing.
      for (let tries = 1;; tries++) {
        try {
          return Deno.removeSync(root, { recursive: true });
        } catch (error) {
          if (tries === 20) throw error;
          await pause(250);
        }
      }
    },
  };
  return world;
}

/**
 * A test with a world of its own. `another()` makes a second machine. Set `alone` for a test that
 * overloads the machine: the hooks of a scenario that ran beside it would miss their deadlines.
 */
export function scenario(name, body, { homeName, posix = false, alone = false } = {}) {
  Deno.test(
    { name, ignore: posix && PLATFORM === "windows", sanitizeResources: false, sanitizeOps: false },
    async () => {
      Deno.mkdirSync(DIST, { recursive: true });
      using lockFile = Deno.openSync(`${DIST}/scenarios.lock`, { create: true, write: true });
      await lockFile.lock(alone);
      const worlds = [makeWorld(homeName)];
      try {
        await body(worlds[0], () => worlds[worlds.push(makeWorld()) - 1]);
      } finally {
        for (const world of worlds) await world.close();
      }
    },
  );
}

/** A scenario that needs a POSIX shell, links, modes or signals. */
export const posixScenario = (name, body, options) =>
  scenario(name, body, { ...options, posix: true });

/** For what starts the executable dozens of times. `test:slow` and `test:binary` run these. */
export function slowScenario(name, body, options) {
  if (Deno.env.get("CARRYOVER_TEST_SLOW")) scenario(`slow: ${name}`, body, options);
}

export const slowPosixScenario = (name, body) => slowScenario(name, body, { posix: true });
