import assert from "node:assert/strict";
import { encode } from "../../../src/system/text.ts";
import { includes, read, ROOT, scenario, write } from "../../support/world.ts";

const utf16 = (text) =>
  new Uint8Array(Uint16Array.from(`\uFEFF${text}`.split(""), (unit) => unit.charCodeAt(0)).buffer);

scenario("config set keeps every other byte, or refuses", async (world) => {
  const text = "# Büro\r\nretainDays: 90\r\n";
  const path = world.configure(`\uFEFF${text}`);
  await world.ok("config set retainDays 30");
  assert.deepEqual(Deno.readFileSync(path), encode(`\uFEFF${text.replace("90", "30")}`));

  const latin1 = Uint8Array.from(text, (letter) => letter.charCodeAt(0));
  for (const bytes of [latin1, utf16(text)]) {
    world.configure(bytes);
    const { code, err } = await world.run("config set retainDays 30");
    assert.notEqual(code, 0);
    includes(err, "not UTF-8");
    assert.deepEqual(Deno.readFileSync(path), bytes);
  }
  assert.equal((await world.json("config list")).retainDays, 90);
});

scenario("a UTF-16 document is imported, and UTF-16 lines are refused by name", async (world) => {
  await world.repo();
  const saved = (sample) =>
    write(`${world.root}/${sample}`, utf16(read(`${ROOT}/tests/samples/${sample}`)));
  const lines = await world.run(["import", "--host", "claude", saved("claude/transcript.jsonl")]);
  assert.equal(lines.code, 1);
  includes(lines.err, "is UTF-16: save it as UTF-8");
  assert.deepEqual(world.entries(), []);

  const document = await world.ok([
    "import",
    "--host",
    "continue",
    saved("continue/transcript.json"),
  ]);
  includes(document, "4 new entries");
});

scenario(
  "capture resumes at the right byte in a transcript with a byte-order mark",
  async (world) => {
    const cwd = await world.repo();
    const line = (uuid, content) =>
      `${JSON.stringify({ type: "user", uuid, cwd, message: { role: "user", content } })}\n`;
    const path = write(`${world.root}/s.jsonl`, `\uFEFF${line("a", "Rename the café menu")}`);
    const stop = () => world.hook("stop", "claude", { session_id: "s", transcript_path: path });
    await stop();
    write(path, line("b", "Now translate the menu"), { append: true });
    await stop();
    assert.deepEqual(world.said(), ["Rename the café menu", "Now translate the menu"]);
  },
);

scenario("settings with CR line endings are read, also after a comment", async (world) => {
  world.configure("# Mine\rretainDays: 90\rcapture: metadata\r");
  const { retainDays, capture } = await world.json("config list");
  assert.deepEqual({ retainDays, capture }, { retainDays: 90, capture: "metadata" });
  includes((await world.run("config set retainDays 30")).err, "end in CR alone");
  assert.equal((await world.json("config list")).capture, "metadata");
});
