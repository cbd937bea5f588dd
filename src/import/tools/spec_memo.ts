/**
 * Reads spec-memo, whose Markdown records are much like carryover's, in one folder for each
 * project.
 */
import { basename, dirname } from "pathe";
import { describeError } from "../../system/errors.ts";
import { exists, listNames } from "../../system/files.ts";
import { asFields, asText, type Fields, firstText } from "../../system/json.ts";
import { DAY, HOUR, MINUTE } from "../../system/time.ts";
import type { Kind } from "../../vault/records/record.ts";
import {
  type MarkdownFile,
  markdownItems,
  readSettings,
  wrongFormatError,
} from "./shared/files.ts";
import { childOrSelf, configuredPath, existingStores, isFolder } from "./shared/locations.ts";
import {
  normaliseLabel,
  paragraphs,
  parseStringList,
  parseUtcTime,
  severityOf,
} from "./shared/values.ts";
import { type MemoryTool, type ProjectClues, skippedItem, type ToolItem } from "./tool.ts";

const KINDS = new Map<string, Kind>([
  ["trap", "trap"],
  ["decision", "decision"],
  ["spec", "spec"],
  ["plan", "plan"],
  ["state", "plan"],
  ["scratch", "scratch"],
  ["review", "scratch"],
]);

const UNIT_MS: Record<string, number> = { d: DAY, h: HOUR, m: MINUTE, s: 1000 };

/** Parses an expiry time. A date without a time means the end of that day. */
function parseExpiry(value: unknown): number | undefined {
  const time = parseUtcTime(value);
  return time && /^[\d-]{10}$/.test(normaliseLabel(value)) ? time + DAY : time;
}

/**
 * Returns when a record expires: by its `expires_at`, its `ttl`, or the settings' number of days
 * for its kind.
 */
function expiryOf(fields: Fields, ttl: Fields): number | undefined {
  const days = new Map([["scratch", ttl.scratchDays ?? 7], ["review", ttl.reviewDays ?? 14]]);
  const lifetime = normaliseLabel(fields.ttl ?? days.get(normaliseLabel(fields.kind)));
  const [, amount, unit = "d"] = /^(\d+(?:\.\d+)?)\s*(?:([dhms])[a-z]*)?$/.exec(lifetime) ?? [];
  const start = parseUtcTime(fields.created ?? fields.updated);
  return parseExpiry(fields.expires_at) ??
    (amount ? start && start + Number(amount) * (UNIT_MS[unit] ?? DAY) : parseExpiry(fields.ttl));
}

function itemOfFile(
  { fields, body, modified }: MarkdownFile,
  owner: ProjectClues,
  ttl: Fields,
  now: number,
): ToolItem {
  const key = asText(fields.id);
  const kind = normaliseLabel(fields.kind);
  const status = normaliseLabel(fields.status);
  const created = parseUtcTime(fields.created);
  if (!key || !kind) return skippedItem("not a record, such as an index");
  if (kind === "log") return skippedItem("only a log");
  if (fields.expired === true || (expiryOf(fields, ttl) ?? now) < now) {
    return skippedItem("expired");
  }
  if (kind === "prompt" || kind === "session") {
    const isPrompt = kind === "prompt";
    return {
      type: "entry",
      owner,
      key,
      session: { id: asText(fields.sessionId) || key, branch: firstText(fields.branch) },
      role: isPrompt ? "user" : "agent",
      text: isPrompt || body.includes(asText(fields.summary))
        ? body
        : paragraphs(fields.summary, body),
      at: isPrompt ? created : parseUtcTime(fields.endTime ?? fields.updated) ?? created,
    };
  }
  return {
    type: "record",
    owner,
    key,
    kind: KINDS.get(kind) ?? "fact",
    title: asText(fields.title),
    body: paragraphs(body, fields.rationale && `Rationale: ${asText(fields.rationale)}`),
    status: status === "shipped" || status === "completed" ? "done" : status,
    severity: severityOf(fields.severity),
    paths: [...parseStringList(fields.pathPatterns), ...parseStringList(fields.linkedPaths)],
    tags: parseStringList(fields.tags),
    created,
    updated: parseUtcTime(fields.updated) ?? created ?? modified,
    supersedes: asText(fields.supersedes),
  };
}

async function* readProject(folder: string, now: number): AsyncGenerator<ToolItem> {
  const path = `${folder}/project.json`;
  const owner: ProjectClues = { name: basename(folder) };
  try {
    const settings = await readSettings(path);
    owner.name = firstText(settings.displayName) ?? owner.name;
    owner.remote = firstText(settings.gitRemote);
    owner.folders = parseStringList([settings.lastSeenRoot]);
  } catch (error) {
    yield { type: "damaged", path, message: describeError(error) };
  }
  const { ttl } = await readSettings(`${dirname(dirname(folder))}/config.json`);
  yield* markdownItems(folder, (file) => itemOfFile(file, owner, asFields(ttl), now));
}

export const specMemo: MemoryTool = {
  id: "spec-memo",
  expects: "its vault, or one project's folder in it",
  find: (env) =>
    existingStores(`${configuredPath(env, env.variables.SPEC_MEMO_ROOT, "~/.spec-memo")}/projects`),
  async *read({ path }, env) {
    if (exists(`${path}/project.json`)) return yield* readProject(path, env.now());
    const projects = childOrSelf(path, "projects");
    if (basename(projects) !== "projects") {
      throw wrongFormatError('a spec-memo vault, with a folder "projects"');
    }
    for (const name of listNames(projects).sort()) {
      if (isFolder(`${projects}/${name}`)) yield* readProject(`${projects}/${name}`, env.now());
    }
  },
};
