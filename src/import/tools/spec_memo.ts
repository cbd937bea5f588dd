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
import { type MarkdownFile, markdownItems, notA, readSettings } from "./shared/files.ts";
import { configured, inside, isFolder, storesAt } from "./shared/places.ts";
import { listed, paragraphs, severityOf, utcTime, word } from "./shared/values.ts";
import { type Clues, type Item, type MemoryTool, skipped } from "./tool.ts";

const KINDS = new Map<string, Kind>([
  ["trap", "trap"],
  ["decision", "decision"],
  ["spec", "spec"],
  ["plan", "plan"],
  ["state", "plan"],
  ["scratch", "scratch"],
  ["review", "scratch"],
]);

const UNITS: Record<string, number> = { d: DAY, h: HOUR, m: MINUTE, s: 1000 };

/** Parses an expiry time. A date without a time means the end of that day. */
function endOf(value: unknown): number | undefined {
  const time = utcTime(value);
  return time && /^[\d-]{10}$/.test(word(value)) ? time + DAY : time;
}

/**
 * Returns when a record expires: by its `expires_at`, its `ttl`, or the settings' number of days
 * for its kind.
 */
function expiryOf(fields: Fields, ttl: Fields): number | undefined {
  const days = new Map([["scratch", ttl.scratchDays ?? 7], ["review", ttl.reviewDays ?? 14]]);
  const lifetime = word(fields.ttl ?? days.get(word(fields.kind)));
  const [, amount, unit = "d"] = /^(\d+(?:\.\d+)?)\s*(?:([dhms])[a-z]*)?$/.exec(lifetime) ?? [];
  const start = utcTime(fields.created ?? fields.updated);
  return endOf(fields.expires_at) ??
    (amount ? start && start + Number(amount) * (UNITS[unit] ?? DAY) : endOf(fields.ttl));
}

function convert(
  { fields, body, modified }: MarkdownFile,
  owner: Clues,
  ttl: Fields,
  now: number,
): Item {
  const key = asText(fields.id);
  const kind = word(fields.kind);
  const status = word(fields.status);
  const created = utcTime(fields.created);
  if (!key || !kind) return skipped("not a record, such as an index");
  if (kind === "log") return skipped("only a log");
  if (fields.expired === true || (expiryOf(fields, ttl) ?? now) < now) {
    return skipped("expired");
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
      at: isPrompt ? created : utcTime(fields.endTime ?? fields.updated) ?? created,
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
    paths: [...listed(fields.pathPatterns), ...listed(fields.linkedPaths)],
    tags: listed(fields.tags),
    created,
    updated: utcTime(fields.updated) ?? created ?? modified,
    supersedes: asText(fields.supersedes),
  };
}

async function* readProject(folder: string, now: number): AsyncGenerator<Item> {
  const path = `${folder}/project.json`;
  const owner: Clues = { name: basename(folder) };
  try {
    const about = await readSettings(path);
    owner.name = firstText(about.displayName) ?? owner.name;
    owner.remote = firstText(about.gitRemote);
    owner.folders = listed([about.lastSeenRoot]);
  } catch (error) {
    yield { type: "damaged", path, message: describeError(error) };
  }
  const { ttl } = await readSettings(`${dirname(dirname(folder))}/config.json`);
  yield* markdownItems(folder, (file) => convert(file, owner, asFields(ttl), now));
}

export const specMemo: MemoryTool = {
  id: "spec-memo",
  expects: "its vault, or one project's folder in it",
  find: (env) =>
    storesAt(`${configured(env, env.variables.SPEC_MEMO_ROOT, "~/.spec-memo")}/projects`),
  async *read({ path }, env) {
    if (exists(`${path}/project.json`)) return yield* readProject(path, env.now());
    const projects = inside(path, "projects");
    if (basename(projects) !== "projects") {
      throw notA('a spec-memo vault, with a folder "projects"');
    }
    for (const name of listNames(projects).sort()) {
      if (isFolder(`${projects}/${name}`)) yield* readProject(`${projects}/${name}`, env.now());
    }
  },
};
