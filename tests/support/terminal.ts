/** The executable in a real pseudo-terminal, which script(1) provides. */
import assert from "node:assert/strict";
import { stripVTControlCharacters } from "node:util";
import { shellWord } from "../../src/system/quoting.ts";
import { encode } from "../../src/system/text.ts";
import { tool } from "./tools.ts";
import { pause } from "./world.ts";

/**
 * Types each step's keys once its text has appeared. `null` closes the input. `env.COLUMNS` sets the
 * terminal's width.
 */
export async function converse(world, args, steps, env = {}) {
  const command = `stty cols ${env.COLUMNS ?? 200} rows 50; exec ${
    shellWord(world.executable)
  } ${args}`;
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
