/** The shape of the source tree. */
import assert from "node:assert/strict";
import { dirname, relative, resolve } from "pathe";
import { GENERATED_FILES } from "../../scripts/docs.ts";
import { SETTING_KEYS } from "../../src/home/config.ts";
import { HOSTS } from "../../src/hosts/catalog.ts";
import { walkFiles } from "../../src/system/files.ts";
import { includes, read, ROOT, scenario } from "../support/world.ts";

/** From the top down. A subfolder or file that is listed by itself has a lower place than its folder. */
const LAYERS =
  `main.ts cli view library server mcp doctor operations events import capture guard install
  operations/routing operations/hook_operations.ts operations/permission.ts operations/operation.ts
  operations/envelope_schema.ts
  events/prefilter hosts sync brief distill mirror provenance lessons handoff search capture/dedupe vault projects
  events/prefilter/invalidate.ts home text system`.split(/\s+/);
const SOURCES = [...walkFiles(`${ROOT}/src`)];

/** The longest entry of `LAYERS` that contains the file. */
function layerOf(path) {
  const file = `${relative(`${ROOT}/src`, path)}/`;
  return LAYERS.filter((layer) => file.startsWith(`${layer}/`)).sort().at(-1);
}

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
  const hidden = /\/(?:records\/(?:folder_cache|shortlist)|dedupe\/forks)\.ts$/;
  const reaching = SOURCES.filter((path) =>
    importsOf(path).some((target) => hidden.test(target) && dirname(target) !== dirname(path))
  );
  assert.deepEqual(reaching, []);
});

Deno.test("imports point down the layers, never up", () => {
  // A migration serves whichever layer owns the old data.
  const isLayered = (path) => !path.includes("/src/migrations/");
  const sources = SOURCES.filter(isLayered);
  assert.deepEqual(new Set(sources.map(layerOf)), new Set(LAYERS));
  const edges = sources.flatMap((path) =>
    importsOf(path).filter(isLayered).map((to) => [path, to])
  );
  assert.ok(edges.length > 500);
  assert.deepEqual(
    edges.filter(([from, to]) => LAYERS.indexOf(layerOf(to)) < LAYERS.indexOf(layerOf(from))),
    [],
  );
});

Deno.test("no code outside hosts/ names a host", () => {
  const ids = HOSTS.map(({ id }) => id).join("|");
  const named = new RegExp(`["'\`](?:${ids})["'\`]|/hosts/(?:${ids})/`);
  assert.match(read(`${ROOT}/src/hosts/codex/hooks.ts`), named);
  assert.deepEqual(
    SOURCES.filter((path) => layerOf(path) !== "hosts" && named.test(read(path))),
    [],
  );
});

Deno.test("the generated pages are what deno task docs writes", () => {
  for (const [path, page] of Object.entries(GENERATED_FILES)) {
    assert.equal(read(`${ROOT}/${path}`), page());
  }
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
