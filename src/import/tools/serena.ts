/**
 * Reads Serena, which keeps Markdown memories in each project's `.serena` folder, and global
 * memories in its home folder.
 */
import { basename, dirname } from "pathe";
import { GLOBAL } from "../../home/layout.ts";
import { type Environment, isWithin } from "../../system/environment.ts";
import { describeError, Failure } from "../../system/errors.ts";
import { listNames } from "../../system/files.ts";
import { asTexts, firstText } from "../../system/json.ts";
import { markdownItems, readSettings, wrongFormatError } from "./shared/files.ts";
import { IGNORED_BY_TOOL } from "./shared/ignore_lists.ts";
import { childOrSelf, cluesOfFolder, configuredPath } from "./shared/locations.ts";
import { paragraphs } from "./shared/values.ts";
import { type ItemOwner, type MemoryTool, skippedItem, type ToolStore } from "./tool.ts";

const serenaHome = (env: Environment): string =>
  `${configuredPath(env, env.variables.SERENA_HOME, "~/.serena")}`;
const globalFolder = (env: Environment): string => `${serenaHome(env)}/memories/global`;

function ownerOf(env: Environment, memories: string): ItemOwner {
  if (isWithin(memories, globalFolder(env))) return GLOBAL;
  return basename(dirname(memories)) === ".serena"
    ? cluesOfFolder(env, dirname(dirname(memories)))
    : {};
}

/** Converts a Python regular expression to a JavaScript one that must match a whole name. */
function fromPythonPattern(pattern: string): RegExp {
  const [opening = "", flags = ""] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const source = pattern.slice(opening.length).replaceAll("(?P<", "(?<")
    .replace(/\\./g, (escape) => escape === "\\A" ? "^" : escape === "\\Z" ? "$" : escape);
  try {
    return new RegExp(`^(?:${source.normalize("NFC")})$`, flags);
  } catch (error) {
    throw new Failure("FAILED", `Cannot read ignored_memory_patterns: ${describeError(error)}`);
  }
}

/**
 * Returns the global ignore patterns and the project's, which `project.local.yml` may override.
 * `dataFolder` is the project's `.serena` folder.
 */
async function ignoredPatterns(env: Environment, dataFolder: string): Promise<RegExp[]> {
  const patternsIn = async (path: string): Promise<unknown> =>
    (await readSettings(path)).ignored_memory_patterns;
  const projectPatterns = await patternsIn(`${dataFolder}/project.local.yml`) ??
    await patternsIn(`${dataFolder}/project.yml`);
  const patternLists = [await patternsIn(`${serenaHome(env)}/serena_config.yml`), projectPatterns];
  return asTexts(patternLists.flat()).map(fromPythonPattern);
}

export const serena: MemoryTool = {
  id: "serena",
  expects: 'a project that has ".serena/memories", or that folder',
  async find(env, top) {
    const settings = await readSettings(`${serenaHome(env)}/serena_config.yml`);
    const folderTemplate = firstText(settings.project_serena_folder_location) ??
      "$projectDir/.serena";
    const stores = new Map<string, ToolStore>();
    for (const project of [...top ? [top] : [], ...asTexts(settings.projects)]) {
      const folder = configuredPath(env, project) ?? "";
      const name = basename(folder);
      const owner = { name, folders: [folder] };
      const customFolder = folderTemplate.replaceAll("$projectDir", () => folder)
        .replaceAll("$projectFolderName", () => name);
      for (const dataFolder of [configuredPath(env, customFolder), `${folder}/.serena`]) {
        if (dataFolder !== serenaHome(env)) {
          stores.set(`${dataFolder}`, { path: `${dataFolder}/memories`, owner });
        }
      }
    }
    return [...stores.values(), { path: globalFolder(env) }]
      .filter(({ path }) => listNames(path).length > 0);
  },
  async *read(store, env) {
    const folder = childOrSelf(store.path, ".serena/memories", "memories");
    const path = folder === dirname(globalFolder(env)) ? globalFolder(env) : folder;
    // Require a "memories" folder, or the Markdown in any folder would be imported as memories.
    const [, dataFolder, topic] = /^(.*)\/memories(\/.*|$)/.exec(path) ?? [];
    if (dataFolder === undefined) {
      throw wrongFormatError('a project with ".serena/memories", or that folder');
    }
    const owner = store.owner ?? ownerOf(env, path);
    const patterns = await ignoredPatterns(env, dataFolder);
    const isIgnored = (name: string): boolean =>
      patterns.some((pattern) => pattern.test(`${topic}/${name}`.slice(1).normalize("NFC")));
    yield* markdownItems(
      path,
      ({ name, fields, body, modified }) =>
        name === "memory_maintenance" ? skippedItem("Serena's own instructions") : {
          type: "record",
          owner,
          key: name,
          kind: "fact",
          title: name,
          body: paragraphs(fields.description, body),
          tags: name.includes("/") ? [dirname(name)] : [],
          updated: modified,
        },
      (name) => isIgnored(name) ? IGNORED_BY_TOOL : undefined,
    );
  },
};
