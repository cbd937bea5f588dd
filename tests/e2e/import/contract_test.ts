/** What every reader owes, held against each `expect-history*.json` in the samples' folders. */
import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { HOSTS } from "../../../src/hosts/catalog.ts";
import { hasHistory, hostHistoryOf } from "../../../src/hosts/histories.ts";
import { openContext } from "../../../src/hosts/open_context.ts";
import { importHistory } from "../../../src/import/histories.ts";
import { attempt as attempted } from "../../../src/system/errors.ts";
import { withoutUndone } from "../../../src/vault/sessions/undone.ts";
import { findingsIn, layHistory, placesOf, SAMPLES, samplesNamed } from "../../support/samples.ts";
import { excludes, read, readJson, scenario, snapshot, write } from "../../support/world.ts";

const HISTORIES = samplesNamed(/^expect-history/)
  .map((sample) => ({ ...sample, stated: readJson(`${SAMPLES}/${sample.name}`) }));
/** A compiled build has a runtime and a SQLite of its own. The source is quicker read in process. */
const IS_COMPILED = Deno.env.has("CARRYOVER_TEST_EXECUTABLE");
/** The samples' own times lie between these. Files are dated after them, and so is the clock. */
const [EARLIEST, LATEST] = [Date.parse("2025-01-01"), Date.parse("2026-12-27")];
const MODIFIED = Date.parse("2031-01-01");

function assertHolds(entries, history) {
  const found = findingsIn(entries);
  for (const key of Object.keys(found)) {
    if (key === "said" || key in history) assert.deepEqual(found[key], history[key], key);
  }
}

function setUp(world, sample) {
  world.cwd = `${world.root}/work/shop`;
  write(`${world.cwd}/.git/HEAD`, "ref: refs/heads/main\n");
  const history = layHistory(world, sample);
  Object.assign(world.env, history.variables);
  const attempt = async (paths = history.named ? [history.path] : []) => {
    if (IS_COMPILED) {
      const { out, err } = await world.run(["import", "--json", "--host", sample.host, ...paths]);
      return JSON.parse(out || assert.fail(err));
    }
    const env = { ...world.environment(), now: () => Math.max(Date.now(), LATEST) };
    const hosts = HOSTS.filter(({ id }) => id === sample.host);
    return await importHistory(await openContext(env), { paths, hosts });
  };
  const run = async (paths) => {
    const report = await attempt(paths);
    assert.deepEqual(report.errors, []);
    const unreadable = report.incomplete.reduce((sum, { unreadable }) => sum + unreadable, 0);
    assert.equal(unreadable, history.unreadable ?? 0);
    return report;
  };
  return { history, attempt, run };
}

/** A fork's file is younger than its parent's. */
function dateInOrder({ paths }) {
  paths.forEach((path, index) =>
    Deno.utimeSync(path, new Date(MODIFIED), new Date(MODIFIED + index * 1000))
  );
}

/** All but our own files, and the shared memory in which every reader of a database marks itself. */
const hostsFiles = (world) =>
  Object.entries(snapshot(world.root, ["home/.carryover", "home/.cache"]))
    .filter(([path]) => !path.endsWith("-shm")).sort();

for (const outcome of ["passed", "failed", "unknown"]) {
  Deno.test(`every host whose history is read has a sample that states its ${outcome} commands`, () => {
    const stating = HISTORIES.filter(({ stated }) => stated[outcome]).map(({ host }) => host);
    assert.deepEqual(
      HOSTS.filter((host) => hasHistory(host) && !stating.includes(host.id)).map(({ id }) => id),
      [],
    );
  });
}

scenario("every store has a sample", (world) => {
  const missing = HOSTS.flatMap((host) => {
    const paths = HISTORIES.filter((sample) => sample.host === host.id)
      .flatMap((sample) => placesOf(world, sample).map(([place]) => place));
    return (hostHistoryOf(host).stores ?? [])
      .filter(({ pathPattern }) => !paths.some((path) => pathPattern.test(path)))
      .map(({ pathPattern }) => `${host.id} ${pathPattern}`);
  });
  assert.deepEqual(missing, []);
});

for (const sample of HISTORIES) {
  scenario(`${sample.name} is read rightly, once, and left as it was`, async (world) => {
    const { history, run } = setUp(world, sample);
    dateInOrder(history);
    const before = hostsFiles(world);
    assert.equal((await run()).sessions, history.sessions ?? 1);
    const entries = world.entries();
    assertHolds(entries, history);
    excludes(JSON.stringify(entries), "UNSAID", "UNDONE", ...history.never ?? []);
    excludes(world.stored(), "UNSAID");
    const starts = entries.filter(({ type }) => type === "session");
    assert.equal(starts.filter(({ background }) => background).length, history.background ?? 0);
    if (!history.unfiled) assert.ok(starts.every(({ worktree }) => worktree === world.cwd));
    const misdated = entries.filter(({ at }) => at < EARLIEST || at >= LATEST);
    if (!history.undated) assert.deepEqual(misdated, []);
    assert.equal((await run()).entries, 0);
    Deno.removeSync(`${world.store}/state`, { recursive: true });
    assert.equal((await run()).entries, 0);
    if (history.files) assert.equal((await run([history.path])).entries, 0);
    assert.deepEqual(hostsFiles(world), before);
  });

  const [[place, name] = []] = Object.entries(sample.stated.files ?? {});
  if (place?.endsWith(".jsonl")) {
    scenario(`${sample.name} is named when one of its lines is damaged`, async (world) => {
      const { history, attempt } = setUp(world, sample);
      const lines = read(history.path).split(/(?<=\n)/);
      write(history.path, lines.toSpliced(-1, 0, '{"role":"user","cont\n').join(""));
      dateInOrder(history);
      for (const { errors, incomplete } of [await attempt(), await attempt()]) {
        assert.deepEqual([...errors, ...incomplete].map(({ path }) => path), [history.path]);
        if (errors.length === 0) assertHolds(world.entries(), history);
      }
    });
  }
  if (name?.endsWith(".db-rows.json")) {
    scenario(`${sample.name} is read while its host is in the middle of a write`, async (world) => {
      const { history, run } = setUp(world, sample);
      const host = new DatabaseSync(history.path);
      host.exec("BEGIN IMMEDIATE");
      for (const { name } of host.prepare("SELECT name FROM sqlite_master").all()) {
        host.exec(`DELETE FROM ${name}`);
      }
      await run();
      host.exec("COMMIT");
      host.close();
      assertHolds(world.entries(), history);
    });
  } else if (/\.jsonl?$/.test(place) && !sample.stated.inPieces) {
    scenario(`${sample.name} gives the same when read as it is written`, async (world) => {
      const { history, attempt, run } = setUp(world, sample);
      const forks = placesOf(world, sample).flatMap(([to, from]) => /^fork\./.test(from) ? to : []);
      for (const path of forks) Deno.renameSync(path, `${path}~`);
      // Other sessions come first, so that one which opens alike cannot hide a fork's parent.
      for (const path of history.paths.slice(1)) attempted(() => Deno.utimeSync(path, 1e9, 1e9));
      const text = read(history.path);
      const lines = text.split(/(?<=\n)/);
      const step = Math.ceil(lines.length / 5);
      for (let whole = step; place.endsWith(".jsonl") && whole < lines.length; whole += step) {
        write(history.path, lines.slice(0, whole).join("") + lines[whole].slice(0, -9));
        await run();
      }
      if (place.endsWith(".json")) {
        // Half a document cannot be told from a damaged one, and may be reported.
        write(history.path, text.slice(0, text.length / 2));
        await attempt();
      }
      write(history.path, text);
      await run();
      for (const path of forks) Deno.renameSync(`${path}~`, path);
      if (forks.length > 0) await run();
      assertHolds(withoutUndone(world.entries()), history);
    });
  }
}
