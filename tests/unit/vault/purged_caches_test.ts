/** A purge leaves no word of a record or a session in the caches that no lock protects. */
import assert from "node:assert/strict";
import { digestOf } from "../../../src/handoff/digest/cache.ts";
import { statePath } from "../../../src/home/state.ts";
import { refreshLessons } from "../../../src/lessons/refresh.ts";
import { writeBriefFile } from "../../../src/operations/routing/brief_file.ts";
import { memoryOf } from "../../../src/operations/routing/memory.ts";
import { readActivities } from "../../../src/provenance/activity.ts";
import { loadFolderIndex } from "../../../src/search/index/folder_index.ts";
import { exists, removeFile } from "../../../src/system/files.ts";
import { eraseDerived } from "../../../src/vault/purge.ts";
import { loadFolder } from "../../../src/vault/records/folder_cache.ts";
import { loadShortlist } from "../../../src/vault/records/shortlist.ts";
import { sessionPath } from "../../../src/vault/sessions/session.ts";
import { writeOverview, writePage } from "../../../src/view/write.ts";
import { inProcess } from "../../support/in_process.ts";
import { steps, storyOf } from "../../support/story.ts";
import { excludes, includes, pause, read, scenario, write } from "../../support/world.ts";

const cachedText = (world) => world.files(/./, "state/cache").map(read).join("\n");

/** Writes thirty records of a kind by hand, so that no cache has them yet. */
async function manyRecords(world, kind) {
  const memory = inProcess(world);
  await memory.remember("decision", "First", "Makes the project");
  const { context, project } = await memory.open();
  const paths = Array.from({ length: 30 }, (_, number) =>
    write(
      `${world.store}/vault/projects/${project.id}/records/${kind}/r${number}.md`,
      `---\ntitle: Quokka ${number}\n---\nA quokka ${number}`,
    ));
  return { context, project, paths };
}

scenario("an index that is being built does not bring back a purged record", async (world) => {
  const { context, project, paths } = await manyRecords(world, "fact");
  await pause(50);
  await loadFolder(context, project.id, "fact", "files");
  const building = loadFolderIndex(context, project.id, "fact", {});
  // The build gives way after each record, so the purge can come after a few records were read.
  for (let turn = 0; turn < 30; turn++) await 0;
  paths.forEach(removeFile);
  eraseDerived(context, project.id, "records");
  const index = await building;
  assert.ok(index.get("quokka"), "the build had read a record before the purge");
  assert.ok(index.summary.slugs.length < paths.length, "the build was not over at the purge");
  index.close();
  excludes(cachedText(world), "quokka");
});

for (const [cache, load] of [["summaries", loadFolder], ["shortlist", loadShortlist]]) {
  scenario(
    `the ${cache} cache does not bring back a record purged during its build`,
    async (world) => {
      const { context, project, paths } = await manyRecords(world, "trap");
      if (cache === "shortlist") {
        await pause(50);
        await loadFolder(context, project.id, "trap", "files");
      }
      const building = load(context, project.id, "trap", cache === "shortlist" ? [] : "files");
      paths.forEach(removeFile);
      eraseDerived(context, project.id, "records");
      assert.ok(
        (await building).records.length > 0,
        "the build had read a record before the purge",
      );
      excludes(cachedText(world), "Quokka");
    },
  );
}

/** Stores a session without its caches, and returns a function that purges the session at once. */
async function unfoldedSession(world) {
  const story = await storyOf(world);
  const name = await story.session([
    "Feed the quokka",
    steps.edit("quokka.ts"),
    steps.run("npm run test:quokka"),
  ]);
  const { context, project } = await story.open();
  const { id } = project;
  eraseDerived(context, id);
  const purge = () => {
    removeFile(sessionPath(context.env, id, name));
    eraseDerived(context, id);
  };
  return { context, project, id, name, purge };
}

scenario("a digest does not bring back a session purged during its fold", async (world) => {
  const { context, id, name, purge } = await unfoldedSession(world);
  const folding = digestOf(context, id, name);
  purge();
  assert.equal((await folding).prompts, 1);
  excludes(cachedText(world), "quokka");
});

scenario("the lessons do not bring back a session purged during their fold", async (world) => {
  const { context, id, purge } = await unfoldedSession(world);
  await refreshLessons(context, id);
  includes(cachedText(world), "quokka");
  await pause(50);
  // The fold reads the clock between reading the sessions and writing the caches.
  const now = () => (purge(), Date.now());
  await refreshLessons({ ...context, env: { ...context.env, now } }, id);
  excludes(cachedText(world), "quokka");
});

/** Returns a context that runs `purge` once, at the given reading of the clock. */
function purgingAt(context, reading, purge) {
  let readings = 0;
  const now = () => (++readings === reading && purge(), Date.now());
  return { ...context, env: { ...context.env, now } };
}

for (const [pages, writePages] of [["page", writePage], ["overview", writeOverview]]) {
  scenario(`the ${pages} does not bring back a session purged while it is built`, async (world) => {
    const { context, project, id, name, purge } = await unfoldedSession(world);
    const path = sessionPath(context.env, id, name);
    const stored = read(path);
    // Purge later and later, until the pages are finished before the purge.
    for (let reading = 1;; reading = Math.ceil(reading * 1.5)) {
      write(path, stored);
      const page = await writePages(purgingAt(context, reading, purge), project);
      if (exists(path)) return includes(cachedText(world), "quokka");
      excludes(cachedText(world), "quokka");
      assert.ok(exists(page));
    }
  });
}

scenario("the brief file does not bring back a session purged while it is built", async (world) => {
  const { context, project, id, name, purge } = await unfoldedSession(world);
  await writeBriefFile(context, async () => {
    const isStored = exists(sessionPath(context.env, id, name));
    const brief = await memoryOf(context).brief(project, { budget: 8192 });
    assert.equal(brief.text.includes("quokka"), isStored);
    if (isStored) purge();
    return brief;
  }, project);
  const text = read(statePath(context.env, "briefFile", id));
  includes(text, "<carryover-brief>");
  excludes(text, "quokka");
});

scenario("the activity does not bring back a session purged while it is read", async (world) => {
  const { context, id, purge } = await unfoldedSession(world);
  const { renameSync } = Deno;
  // The build is synchronous, so the purge comes just before the cache is moved into place.
  Deno.renameSync = (from, to) => {
    Deno.renameSync = renameSync;
    const text = read(from);
    includes(text, "quokka");
    purge();
    write(to, text);
  };
  try {
    assert.equal(readActivities(context.env, id, {}).length, 1);
  } finally {
    Deno.renameSync = renameSync;
  }
  excludes(cachedText(world), "quokka");
});
