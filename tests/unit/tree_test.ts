/** The shape of the source tree. */
import assert from "node:assert/strict";
import { dirname, relative, resolve } from "pathe";
import { PAGES } from "../../scripts/docs.ts";
import { SETTING_KEYS } from "../../src/home/config.ts";
import { HOSTS } from "../../src/hosts/catalog.ts";
import { walkFiles } from "../../src/system/files.ts";
import { includes, read, ROOT, scenario } from "../support/world.ts";

const LAYERS =
  "main.ts cli library server mcp doctor operations events importers capture guard install hosts remote sync briefing lessons handoff search vault projects home conversation text system"
    .split(" ");
const SOURCES = [...walkFiles(`${ROOT}/src`)];
const layerOf = (path) => relative(`${ROOT}/src`, path).split("/")[0];

const importsOf = (path, pattern = /(?:from |import[( ]\s*)"(\.[^"]+\.ts)"/g) =>
  [...read(path).matchAll(pattern)].map(([, target]) => resolve(dirname(path), target));

Deno.test("no module imports itself, by any way round", () => {
  const cleared = new Set();
  const visit = (path, trail) => {
    assert.ok(!trail.includes(path), [...trail.slice(trail.indexOf(path)), path].join("\n"));
    if (!cleared.has(path)) { for (const next of importsOf(path)) visit(next, [...trail, path]); }
    cleared.add(path);
  };
  for (const path of SOURCES) visit(path, []);
});

Deno.test("the caches of records and sessions are private to their folders", () => {
  const hidden = /\/vault\/(?:records\/(?:folder_cache|shortlist)|sessions\/forks)\.ts$/;
  const reaching = SOURCES.filter((path) =>
    importsOf(path).some((target) => hidden.test(target) && dirname(target) !== dirname(path))
  );
  assert.deepEqual(reaching, []);
});

Deno.test("imports point down the layers, never up", () => {
  const edges = SOURCES.flatMap((path) => importsOf(path).map((target) => [path, target]));
  assert.ok(edges.length > 500);
  assert.deepEqual(new Set(SOURCES.map(layerOf)), new Set(LAYERS));
  assert.deepEqual(
    edges.filter(([from, to]) => LAYERS.indexOf(layerOf(to)) < LAYERS.indexOf(layerOf(from))),
    [],
  );
});

Deno.test("no code outside hosts/ names a host", () => {
  const ids = HOSTS.map(({ id }) => id).join("|");
  const named = new RegExp(`["'\`](?:${ids})["'\`]|/catalog/(?:${ids})\\.ts`);
  assert.match(read(`${ROOT}/src/hosts/codex/host.ts`), named);
  assert.deepEqual(
    SOURCES.filter((path) => layerOf(path) !== "hosts" && named.test(read(path))),
    [],
  );
});

Deno.test("the generated pages are what deno task docs writes", () => {
  for (const [path, page] of Object.entries(PAGES)) assert.equal(read(`${ROOT}/${path}`), page());
});

scenario("the manual names every command, flag and setting", async (world) => {
  const page = [...walkFiles(`${ROOT}/docs`)].filter((path) => path.endsWith(".md")).map(read)
    .join();
  const { script } = await world.json("completions fish");
  const commands = [...script.matchAll(/ -f -a (\S+)/g)].map(([, name]) => `\`${name}`);
  const flags = [...script.matchAll(/ -l (\S+)/g)].map(([, name]) => `--${name}`);
  assert.ok(commands.length > 20 && flags.length > 50);
  includes(page, ...commands, ...flags, ...SETTING_KEYS.map((key) => `\`${key}\``));
});

Deno.test("links between the documents lead somewhere", () => {
  for (
    const path of [
      `${ROOT}/README.md`,
      `${ROOT}/AGENTS.md`,
      `${ROOT}/CHANGELOG.md`,
      ...walkFiles(`${ROOT}/docs`),
    ].filter((
      path,
    ) => path.endsWith(".md"))
  ) {
    for (const [, file, anchor] of read(path).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)) {
      const target = read(file ? resolve(dirname(path), file) : path);
      const anchors = [...target.matchAll(/^#+ (.+)/gm)].map(([, title]) =>
        title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")
      );
      assert.ok(!anchor || anchors.includes(anchor), `${path}: ${file}#${anchor}`);
    }
  }
});
