/** The wizard in a real pseudo-terminal, which script(1) provides. */
import assert from "node:assert/strict";
import { stripVTControlCharacters } from "node:util";
import { exists } from "../../src/system/files.ts";
import { shellWord } from "../../src/system/quoting.ts";
import { encode } from "../../src/system/text.ts";
import { onBothBuilds, tool } from "../support/tools.ts";
import { claudeSession } from "../support/transcripts.ts";
import { excludes, includes, pause, snapshot } from "../support/world.ts";

const [ENTER, DOWN, ESCAPE, INTERRUPT, END] = ["\r", "\x1b[B", "\x1b", "\x03", "\x04"];

/** Types each step's keys once its text has appeared. `null` closes the input. */
async function converse(world, args, steps, env = {}) {
  const command = `stty cols 200 rows 50; exec ${shellWord(world.executable)} ${args}`;
  const child = world.start(tool("script"), ["-qefc", command, "/dev/null"], {
    env: { TERM: "xterm", ...env },
  });
  const keyboard = child.stdin.getWriter();
  const timer = setTimeout(() => child.kill("SIGKILL"), 60_000);
  const left = [...steps];
  let [raw, from] = ["", 0];
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
    raw += text;
    if (left.length === 0 || !stripVTControlCharacters(raw.slice(from)).includes(left[0][0])) {
      continue;
    }
    from = raw.length;
    for (const key of left.shift().slice(1)) {
      await pause(100);
      await (key === null ? keyboard.close() : keyboard.write(encode(key)));
    }
  }
  clearTimeout(timer);
  const screen = stripVTControlCharacters(raw);
  assert.deepEqual(left, [], screen);
  return { code: (await child.status).code, screen, raw };
}

const DEFAULTS = [["Which scope?", ENTER], ["conflict policy", ENTER], ["Which hosts?", ENTER]];

onBothBuilds(
  "the wizard pre-checks detected hosts, previews, writes on yes, and offers the guard and an import",
  async (world) => {
    const cwd = await world.repo();
    claudeSession(world).user("an old request");
    const { code, screen } = await converse(world, "install --apply", [
      ["Which scope?", DOWN, ENTER],
      ...DEFAULTS.slice(1),
      ["Write these files?", "y"],
      ["pre-commit guard", "y"],
      ["Import your past", "y"],
    ]);
    assert.equal(code, 0, screen);
    includes(
      screen.split("Write these files?")[0],
      ".claude/settings.json",
      "Hooks capture your prompts",
      `${world.store}/vault`,
    );
    includes(screen, "Importing [####");
    assert.deepEqual(
      [".claude/settings.json", ".git/hooks/pre-commit", ".codex"].map((path) =>
        exists(`${cwd}/${path}`)
      ),
      [true, true, false],
    );
    assert.deepEqual(world.said(), ["an old request"]);
  },
);

onBothBuilds(
  "Escape, Ctrl-C, the end of input and any answer but yes write nothing",
  async (world) => {
    await world.repo();
    claudeSession(world).user("an old request");
    const before = snapshot(world.home);
    const ways = [
      ...[ENTER, "n", ESCAPE, INTERRUPT, END, null].map((
        key,
      ) => [...DEFAULTS, ["Write these files?", key]]),
      ...[ESCAPE, INTERRUPT, null].map((key) => [["Which scope?", key]]),
    ];
    for (const steps of ways) {
      const { code, screen } = await converse(world, "install --apply", steps);
      assert.equal(code, 1, JSON.stringify(steps) + screen);
      includes(screen, "nothing was written");
      assert.deepEqual(snapshot(world.home), before);
    }
  },
);

onBothBuilds("a preview is coloured on a terminal, unless NO_COLOR is set", async (world) => {
  const args = "install --host codex --scope global";
  includes((await converse(world, args, [])).raw, "\x1b[32m+");
  excludes((await converse(world, args, [], { NO_COLOR: "1" })).raw, "\x1b[");
});
