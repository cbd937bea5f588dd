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
import { gitignoreTest, IGNORED_BY_TOOL, readListFile } from "./shared/ignore_lists.ts";
import { configuredPath, existingStores } from "./shared/locations.ts";
import { normaliseLabel, parseStringList, parseUtcTime, severityOf } from "./shared/values.ts";
import type { MemoryTool, ToolStore } from "./tool.ts";

/**
 * Basic Memory's default ignore patterns that can match a note. They apply if `.bmignore` is empty.
 */
const DEFAULT_IGNORE_PATTERNS = [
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
  return folders.map((folder) => folder && configuredPath(env, `${folder}/${name}`))
    .find((path) => path && exists(path));
}

async function findStores(env: Environment): Promise<ToolStore[]> {
  const file = settingsFile(env, "config.json");
  const projects = Object.entries(asFields(file && (await readSettings(file)).projects));
  if (projects.length === 0) {
    return existingStores(configuredPath(env, env.variables.BASIC_MEMORY_HOME, "~/basic-memory"));
  }
  // Older versions store only a project's path. A project in the cloud has no local folder.
  return projects.flatMap(([name, project]) =>
    existingStores(configuredPath(env, project, asFields(project).path))
      .map((store) => ({ ...store, owner: { name } }))
  );
}

/**
 * Returns a test of a file below `folder` against `.bmignore` and the project's `.gitignore`.
 * Unlike git, Basic Memory has no `!`, and lets `*` match a slash.
 */
async function ignoreTestFor(env: Environment, folder: string): Promise<(path: string) => boolean> {
  const roots = (await findStores(env)).map(({ path }) => path).filter((root) =>
    isWithin(folder, root)
  );
  const root = roots.sort().at(-1) ?? folder;
  const file = settingsFile(env, ".bmignore");
  const userPatterns = file ? readListFile(file) : [];
  const patterns = [
    ...userPatterns.length > 0 ? userPatterns : DEFAULT_IGNORE_PATTERNS,
    ...readListFile(`${root}/.gitignore`),
  ]
    .filter((pattern) => pattern[0] !== "!");
  const isListed = gitignoreTest(patterns, env.platform === "windows");
  const globs = patterns.map((pattern) => pattern.replace(/^\//, "")).filter(Boolean);
  const isMatched = picomatch(globs, { bash: true, dot: true, nobrace: true, noextglob: true });
  return (path) => isListed(relative(root, path)) || isMatched(relative(root, path));
}

export const basicMemory: MemoryTool = {
  id: "basic-memory",
  hasPerStoreKeys: true,
  expects: "a folder of its notes",
  find: findStores,
  async *read({ path, owner = {} }, env) {
    const isIgnored = await ignoreTestFor(env, path);
    yield* markdownItems(path, ({ name, fields, body, modified }) => ({
      type: "record",
      owner,
      key: asText(fields.permalink) || name,
      kind: kindNamed(fields.type) ?? "fact",
      title: asText(fields.title) || basename(name),
      body,
      status: normaliseLabel(fields.status),
      severity: severityOf(fields.severity),
      paths: parseStringList(fields.paths),
      tags: parseStringList(fields.tags).map((tag) => tag.replace(/^#/, "")),
      created: parseUtcTime(fields.created),
      updated: parseUtcTime(fields.modified ?? fields.updated) ?? modified,
    }), (_, file) => isIgnored(file) ? IGNORED_BY_TOOL : undefined);
  },
};
