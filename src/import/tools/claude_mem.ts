/** Reads claude-mem: its database of a model's observations in each session, or a JSON export. */
import { basename } from "pathe";
import type { Environment } from "../../system/environment.ts";
import { matchesGlob } from "../../text/glob_library.ts";
import { asFields, asText, type Fields, firstText } from "../../system/json.ts";
import type { Kind } from "../../vault/records/record.ts";
import { readSettings } from "./shared/files.ts";
import { childOrSelf, configuredPath, existingStores } from "./shared/locations.ts";
import { mapRows, mergeOldestFirst, type RowReader, tableItems } from "./shared/tables.ts";
import {
  bullets,
  normaliseLabel,
  paragraphs,
  parseStringList,
  parseUtcTime,
} from "./shared/values.ts";
import {
  type EntryItem,
  type MemoryTool,
  type ProjectClues,
  skippedItem,
  type ToolItem,
} from "./tool.ts";

const DATABASE = "claude-mem.db";
const COMMON_COLUMNS =
  "id project merged_into_project memory_session_id content_session_id created_at created_at_epoch";
const columns = (more: string): string[] => `${COMMON_COLUMNS} ${more}`.split(" ");

const timeOf = (row: Fields): number | undefined =>
  parseUtcTime(row.created_at_epoch ?? row.created_at);

/** Returns a row's project. claude-mem names a worktree's project `<repository>/<worktree>`. */
function cluesOf(row: Fields, session: Fields | undefined): ProjectClues {
  const project = firstText(row.merged_into_project, row.project, session?.project);
  return { name: project?.split("/")[0] };
}

function entryItem(
  row: Fields,
  session: Fields | undefined,
  message: Pick<EntryItem, "role" | "text">,
  keyPrefix = "",
): EntryItem {
  const id = asText(session?.content_session_id ?? row.content_session_id ?? row.memory_session_id);
  const host = normaliseLabel(session?.platform_source);
  return {
    type: "entry",
    owner: cluesOf(row, session),
    key: keyPrefix + asText(row.id),
    session: { id, original: host ? { host, session: id } : undefined },
    at: timeOf(row),
    ...message,
  };
}

/**
 * Returns the record kind for an observation. Most observations only say what happened: they have
 * no kind, and become session entries.
 */
function kindOf(row: Fields): Kind | undefined {
  if (normaliseLabel(row.type) === "decision") return "decision";
  if (
    normaliseLabel(row.type) === "security_alert" ||
    parseStringList(row.concepts).includes("gotcha")
  ) return "trap";
  return row.subtitle === "Manual memory" ? "fact" : undefined;
}

function observationItem(row: Fields, session: Fields | undefined): ToolItem {
  if (normaliseLabel(row.type) === "sensitive") return skippedItem("marked as sensitive");
  const narrative = firstText(row.narrative, row.text, row.subtitle);
  const body = paragraphs(narrative, bullets(parseStringList(row.facts)));
  const kind = kindOf(row);
  if (!kind) return entryItem(row, session, { role: "agent", text: paragraphs(row.title, body) });
  return {
    type: "record",
    owner: cluesOf(row, session),
    // Ids start at 1 in each machine's database, so the key includes the time.
    key: `${asText(row.id)} ${timeOf(row)}`,
    kind,
    title: firstText(row.title),
    body,
    severity: normaliseLabel(row.type) === "security_alert" ? "high" : undefined,
    paths: parseStringList(row.files_modified),
    tags: parseStringList(row.concepts),
    created: timeOf(row),
  };
}

function summaryItems(row: Fields, session: Fields | undefined): ToolItem[] {
  const parts = ["Completed", "Learned", "Investigated", "Notes", "Request"].map((label) => {
    const text = asText(row[label.toLowerCase()]).trim();
    return text && `${label}: ${text}`;
  });
  return [
    entryItem(row, session, { role: "agent", text: paragraphs(...parts) }, "summary "),
    entryItem(row, session, { role: "next", text: asText(row.next_steps) }, "summary "),
  ];
}

async function* readItems(rows: RowReader): AsyncGenerator<ToolItem> {
  const sessions = new Map<string, Fields>();
  for await (const session of rows("sdk_sessions", columns("platform_source"))) {
    for (const id of ["memory_session_id", "content_session_id"]) {
      if (session[id]) sessions.set(`${id} ${asText(session[id])}`, session);
    }
  }
  const sessionOf = (row: Fields, id = "memory_session_id"): Fields | undefined =>
    sessions.get(`${id} ${asText(row[id])}`);
  yield* mergeOldestFirst(
    mapRows(
      rows("user_prompts", columns("prompt_text")),
      (row) =>
        entryItem(row, sessionOf(row, "content_session_id"), {
          role: "user",
          text: asText(row.prompt_text),
        }),
    ),
    mapRows(
      rows(
        "observations",
        columns("type title subtitle narrative text facts concepts files_modified"),
      ),
      (row) => observationItem(row, sessionOf(row)),
    ),
    mapRows(
      rows("session_summaries", columns("request investigated learned completed next_steps notes")),
      (row) => summaryItems(row, sessionOf(row)),
    ),
  );
}

/**
 * Returns one of claude-mem's settings. An environment variable overrides the settings file, whose
 * older format has its keys under `env`.
 */
async function readSetting(env: Environment, folder: string, key: string): Promise<unknown> {
  if (env.variables[key]) return env.variables[key];
  const settings = await readSettings(`${folder}/settings.json`);
  return firstText(settings[key], asFields(settings.env)[key]);
}

async function dataFolder(env: Environment): Promise<string> {
  const defaultFolder = `${env.home}/.claude-mem`;
  return configuredPath(env, await readSetting(env, defaultFolder, "CLAUDE_MEM_DATA_DIR")) ??
    defaultFolder;
}

export const claudeMem: MemoryTool = {
  id: "claude-mem",
  expects: `its ${DATABASE}, or a JSON export`,
  find: async (env) => existingStores(`${await dataFolder(env)}/${DATABASE}`),
  async exclusions(env) {
    const list = await readSetting(env, await dataFolder(env), "CLAUDE_MEM_EXCLUDED_PROJECTS");
    const globs = parseStringList(list).map((glob) =>
      glob.replace(/^~/, () => env.home).replaceAll("\\", "/")
    );
    return (project) =>
      globs.some((glob) => matchesGlob(project, glob) || matchesGlob(basename(project), glob));
  },
  read: ({ path }) =>
    tableItems(childOrSelf(path, DATABASE), {
      description: "a claude-mem database or export",
      signature: ["observations", "memory_session_id"],
      exportKeys: {
        sdk_sessions: "sessions",
        session_summaries: "summaries",
        user_prompts: "prompts",
      },
      read: readItems,
    }),
};
