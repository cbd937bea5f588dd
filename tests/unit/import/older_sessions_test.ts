/** Readers find more than 0.1.0 did, and date and word some turns otherwise. None may come twice. */
import assert from "node:assert/strict";
import { basename } from "pathe";
import { hashedRecordKey } from "../../../src/vault/tombstones.ts";
import { inProcess } from "../../support/in_process.ts";
import { in010, recordedScenario } from "../../support/recorded.ts";
import { findingsIn, placesOf, sample, samplesNamed, spokenIn } from "../../support/samples.ts";

/** The hosts whose transcripts 0.1.0 read. */
const READ = new RegExp(
  "^(?:antigravity|claude|cline|codex|continue|copilot|crush|cursor|droid|gemini|grok|kilo|kiro|" +
    "opencode|qwen|windsurf)/",
);
const STORIES = samplesNamed(/^expect-history\.(?:story|cli)\.json$/)
  .filter(({ name }) => READ.test(name));

/** Prompts in whose place 0.1.0 stored what the host made of them. A stored prompt stays. */
const KEPT_AS_EXPANDED = { gemini: "Keep the totals in cents" };

/** The history that 0.1.0 captured in this home, in two parts, and a function that imports it again. */
function historyIn(world, story) {
  world.cwd = `${world.root}/work/shop`;
  const history = JSON.parse(sample(world, story.name));
  const [[path]] = placesOf(world, story);
  Deno.utimeSync(path, new Date(), new Date());
  const run = async () => {
    const report = await inProcess(world).import(...history.named ? [path] : []);
    assert.deepEqual(report.errors, []);
    return report.entries;
  };
  return { history, run };
}

function assertNonePurged(world) {
  const tombstones = world.files(/\/tombstones\//).map((path) => basename(path));
  const names = world.files(/\/sessions\//).map((path) => basename(path, ".jsonl"));
  assert.ok(tombstones.length > 0);
  assert.deepEqual(names.filter((name) => tombstones.includes(hashedRecordKey(name))), []);
}

for (const story of STORIES) {
  const home = `${story.host}-${story.name.split(".")[1]}`;
  recordedScenario(
    `${story.name} gains what 0.1.0 passed over, once`,
    in010(`captured-${home}`),
    async (world) => {
      const { history, run } = historyIn(world, story);
      const before = world.entries();
      assert.ok(before.some(({ type }) => type === "user"));
      await run();
      const after = world.entries();
      const ids = new Set(before.map(({ id }) => id));
      ids.delete("start");
      // A call or its outcome may be corrected. All else stays as it was.
      for (const { id, type } of after) if (type === "removed") ids.delete(id);
      assert.ok(before.every(({ id, type, call }) => ids.has(id) || call || type === "session"));
      assert.deepEqual(
        after.filter(({ id }) => ids.has(id)),
        before.filter(({ id }) => ids.has(id)),
      );

      // 0.1.0 kept some words with what the host had put around them.
      for (const text of history.said) {
        const count = spokenIn(after).filter((other) => other.includes(text)).length;
        assert.equal(count, text === KEPT_AS_EXPANDED[story.host] ? 0 : 1, text);
      }
      const found = findingsIn(after);
      for (const key of ["todos", "title", "plan", "summary"]) {
        if (key in history) assert.deepEqual(found[key], history[key], key);
      }
      assert.equal(found.failed.length, history.failed.length);
      const errors = after.flatMap(({ type, text }) => type === "error" && text || []);
      assert.deepEqual(errors, history.failed.flatMap(([, error]) => error ?? []));
      const firstOf = (type) => after.findIndex((entry) => entry.type === type);
      assert.ok(firstOf("user") < firstOf("tool"));

      assert.equal(await run(), 0);
      Deno.removeSync(`${world.store}/state`, { recursive: true });
      assert.equal(await run(), 0);
    },
  );

  recordedScenario(`${story.name} stays purged`, in010(`purged-${home}`), async (world) => {
    await historyIn(world, story).run();
    assertNonePurged(world);
  });
}

for (const host of ["antigravity", "kilo"]) {
  for (const state of ["captured", "purged"]) {
    const name = `a session of ${host} that 0.1.0 misfiled and ${state} gets no copy`;
    recordedScenario(name, in010(`misfiled-${state}-${host}`), async (world) => {
      const files = world.files(/\/sessions\//);
      assert.equal(files.length, state === "captured" ? 1 : 0);
      const { hosts } = await inProcess(world).import();
      assert.ok(JSON.stringify(hosts).includes(host));
      assert.deepEqual(world.files(/\/sessions\//), files);
    });
  }
}
