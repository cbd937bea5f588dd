/** Reads claude-mem: its database of a model's observations in each session, or a JSON export. */
import { basename } from "pathe";
import type { Environment } from "../../system/environment.ts";
import { isMatch } from "../../text/glob_library.ts";
import { asFields, asText, type Fields, firstText } from "../../system/json.ts";
import type { Kind } from "../../vault/records/record.ts";
import { readSettings } from "./shared/files.ts";
import { configured, inside, storesAt } from "./shared/places.ts";
import { converted, oldestFirst, type Rows, tableItems } from "./shared/tables.ts";
import { bullets, listed, paragraphs, utcTime, word } from "./shared/values.ts";
import { type Clues, type EntryItem, type Item, type MemoryTool, skipped } from "./tool.ts";

const DATABASE = "claude-mem.db";
const COMMON =
  "id project merged_into_project memory_session_id content_session_id created_at created_at_epoch";
const columns = (more: string): string[] => `${COMMON} ${more}`.split(" ");

const timeOf = (row: Fields): number | undefined => utcTime(row.created_at_epoch ?? row.created_at);

/** Returns a row's project. claude-mem names a worktree's project `<repository>/<worktree>`. */
function cluesOf(row: Fields, session: Fields | undefined): Clues {
  const project = firstText(row.merged_into_project, row.project, session?.project);
  return { name: project?.split("/")[0] };
}

function entry(
  row: Fields,
  session: Fields | undefined,
  said: Pick<EntryItem, "role" | "text">,
  table = "",
): EntryItem {
  const id = asText(session?.content_session_id ?? row.content_session_id ?? row.memory_session_id);
  const host = word(session?.platform_source);
  return {
    type: "entry",
    owner: cluesOf(row, session),
    key: table + asText(row.id),
    session: { id, original: host ? { host, session: id } : undefined },
    at: timeOf(row),
    ...said,
  };
}

/**
 * Returns the record kind for an observation. Most observations only say what happened: they have
 * no kind, and become session entries.
 */
function kindOf(row: Fields): Kind | undefined {
  if (word(row.type) === "decision") return "decision";
  if (word(row.type) === "security_alert" || listed(row.concepts).includes("gotcha")) return "trap";
  return row.subtitle === "Manual memory" ? "fact" : undefined;
}

function observation(row: Fields, session: Fields | undefined): Item {
  if (word(row.type) === "sensitive") return skipped("marked as sensitive");
  const story = firstText(row.narrative, row.text, row.subtitle);
  const body = paragraphs(story, bullets(listed(row.facts)));
  const kind = kindOf(row);
  if (!kind) return entry(row, session, { role: "agent", text: paragraphs(row.title, body) });
  return {
    type: "record",
    owner: cluesOf(row, session),
    // Ids start at 1 in each machine's database, so the key includes the time.
    key: `${asText(row.id)} ${timeOf(row)}`,
    kind,
    title: firstText(row.title),
    body,
    severity: word(row.type) === "security_alert" ? "high" : undefined,
    paths: listed(row.files_modified),
    tags: listed(row.concepts),
    created: timeOf(row),
  };
}

function summary(row: Fields, session: Fields | undefined): Item[] {
  const parts = ["Completed", "Learned", "Investigated", "Notes", "Request"].map((label) => {
    const text = asText(row[label.toLowerCase()]).trim();
    return text && `${label}: ${text}`;
  });
  return [
    entry(row, session, { role: "agent", text: paragraphs(...parts) }, "summary "),
    entry(row, session, { role: "next", text: asText(row.next_steps) }, "summary "),
  ];
}

async function* read(rows: Rows): AsyncGenerator<Item> {
  const sessions = new Map<string, Fields>();
  for await (const session of rows("sdk_sessions", columns("platform_source"))) {
    for (const id of ["memory_session_id", "content_session_id"]) {
      if (session[id]) sessions.set(`${id} ${asText(session[id])}`, session);
    }
  }
  const sessionOf = (row: Fields, id = "memory_session_id"): Fields | undefined =>
    sessions.get(`${id} ${asText(row[id])}`);
  yield* oldestFirst(
    converted(
      rows("user_prompts", columns("prompt_text")),
      (row) =>
        entry(row, sessionOf(row, "content_session_id"), {
          role: "user",
          text: asText(row.prompt_text),
        }),
    ),
    converted(
      rows(
        "observations",
        columns("type title subtitle narrative text facts concepts files_modified"),
      ),
      (row) => observation(row, sessionOf(row)),
    ),
    converted(
      rows("session_summaries", columns("request investigated learned completed next_steps notes")),
      (row) => summary(row, sessionOf(row)),
    ),
  );
}

/**
 * Returns one of claude-mem's settings. An environment variable overrides the settings file, whose
 * older format has its keys under `env`.
 */
async function setting(env: Environment, folder: string, key: string): Promise<unknown> {
  if (env.variables[key]) return env.variables[key];
  const settings = await readSettings(`${folder}/settings.json`);
  return firstText(settings[key], asFields(settings.env)[key]);
}

async function dataFolder(env: Environment): Promise<string> {
  const usual = `${env.home}/.claude-mem`;
  return configured(env, await setting(env, usual, "CLAUDE_MEM_DATA_DIR")) ?? usual;
}

export const claudeMem: MemoryTool = {
  id: "claude-mem",
  expects: `its ${DATABASE}, or a JSON export`,
  find: async (env) => storesAt(`${await dataFolder(env)}/${DATABASE}`),
  async exclusions(env) {
    const list = await setting(env, await dataFolder(env), "CLAUDE_MEM_EXCLUDED_PROJECTS");
    const globs = listed(list).map((glob) =>
      glob.replace(/^~/, () => env.home).replaceAll("\\", "/")
    );
    return (project) =>
      globs.some((glob) => isMatch(project, glob) || isMatch(basename(project), glob));
  },
  read: ({ path }) =>
    tableItems(inside(path, DATABASE), {
      what: "a claude-mem database or export",
      mark: ["observations", "memory_session_id"],
      exported: {
        sdk_sessions: "sessions",
        session_summaries: "summaries",
        user_prompts: "prompts",
      },
      read,
    }),
};
