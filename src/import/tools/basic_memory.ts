/**
 * Reads Basic Memory, which keeps each project as a folder of Markdown notes under a name that the
 * user chose.
 */
import { basename, relative } from "pathe";
// @ts-types="@types/picomatch"
import picomatch from "picomatch";
import { type Environment, isWithin } from "../../system/environment.ts";
import { exists } from "../../system/files.ts";
import { asFields, asText } from "../../system/json.ts";
import { kindNamed } from "../notes.ts";
import { markdownItems, readSettings } from "./shared/files.ts";
import { gitignoreTest, IGNORED_THERE, readList } from "./shared/ignore_lists.ts";
import { configured, storesAt } from "./shared/places.ts";
import { listed, severityOf, utcTime, word } from "./shared/values.ts";
import type { MemoryTool, Store } from "./tool.ts";

/**
 * Basic Memory's default ignore patterns that can match a note. They apply if `.bmignore` is empty.
 */
const USUALLY_IGNORED = [
  "__pycache__",
  "*.egg-info",
  "venv",
  "env",
  "build",
  "dist",
  "*.tmp",
  "*~",
];

/** Returns the path of one of Basic Memory's settings files, if the file exists. */
function settingsFile(env: Environment, name: string): string | undefined {
  const { BASIC_MEMORY_CONFIG_DIR, XDG_CONFIG_HOME } = env.variables;
  const folders = BASIC_MEMORY_CONFIG_DIR
    ? [BASIC_MEMORY_CONFIG_DIR]
    : [XDG_CONFIG_HOME && `${XDG_CONFIG_HOME}/basic-memory`, "~/.basic-memory"];
  return folders.map((folder) => folder && configured(env, `${folder}/${name}`))
    .find((path) => path && exists(path));
}

async function find(env: Environment): Promise<Store[]> {
  const file = settingsFile(env, "config.json");
  const projects = Object.entries(asFields(file && (await readSettings(file)).projects));
  if (projects.length === 0) {
    return storesAt(configured(env, env.variables.BASIC_MEMORY_HOME, "~/basic-memory"));
  }
  // Older versions store only a project's path. A project in the cloud has no local folder.
  return projects.flatMap(([name, project]) =>
    storesAt(configured(env, project, asFields(project).path))
      .map((store) => ({ ...store, owner: { name } }))
  );
}

/**
 * Returns a test of a file below `folder` against `.bmignore` and the project's `.gitignore`. Unlike
 * git, Basic Memory has no `!`, and lets `*` match a slash.
 */
async function ignoreTestFor(env: Environment, folder: string): Promise<(path: string) => boolean> {
  const roots = (await find(env)).map(({ path }) => path).filter((root) => isWithin(folder, root));
  const root = roots.sort().at(-1) ?? folder;
  const file = settingsFile(env, ".bmignore");
  const own = file ? readList(file) : [];
  const patterns = [...own.length > 0 ? own : USUALLY_IGNORED, ...readList(`${root}/.gitignore`)]
    .filter((pattern) => pattern[0] !== "!");
  const isListed = gitignoreTest(patterns, env.platform === "windows");
  const globs = patterns.map((pattern) => pattern.replace(/^\//, "")).filter(Boolean);
  const isMatched = picomatch(globs, { bash: true, dot: true, nobrace: true, noextglob: true });
  return (path) => isListed(relative(root, path)) || isMatched(relative(root, path));
}

export const basicMemory: MemoryTool = {
  id: "basic-memory",
  keysRecur: true,
  expects: "a folder of its notes",
  find,
  async *read({ path, owner = {} }, env) {
    const isIgnored = await ignoreTestFor(env, path);
    yield* markdownItems(path, ({ name, fields, body, modified }) => ({
      type: "record",
      owner,
      key: asText(fields.permalink) || name,
      kind: kindNamed(fields.type) ?? "fact",
      title: asText(fields.title) || basename(name),
      body,
      status: word(fields.status),
      severity: severityOf(fields.severity),
      paths: listed(fields.paths),
      tags: listed(fields.tags).map((tag) => tag.replace(/^#/, "")),
      created: utcTime(fields.created),
      updated: utcTime(fields.modified ?? fields.updated) ?? modified,
    }), (_, file) => isIgnored(file) ? IGNORED_THERE : undefined);
  },
};
