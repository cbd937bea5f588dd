/**
 * The types, ids and basic rules of records. A record is a Markdown file with YAML front matter.
 */
import { GLOBAL } from "../../home/layout.ts";
import { sha256Hex } from "../../system/hash.ts";
import { type Fields, parseJson } from "../../system/json.ts";
import { clip } from "../../system/text.ts";
import { DAY } from "../../system/time.ts";
import type { SavedOn } from "./saved_on.ts";

export const KINDS = ["trap", "decision", "fact", "preference", "spec", "plan", "scratch"] as const;
export const SEVERITIES = ["low", "medium", "high", "critical"] as const;
export const ORIGINS = ["person", "agent", "import"] as const;

/** How long a scratch record lasts after its last change. */
export const SCRATCH_LIFETIME_MS = 7 * DAY;

export const LIST_KEYS = ["paths", "tags", "commands"];
export const TIME_KEYS = ["created", "updated"];
/** Every key of the front matter that carryover reads or writes. */
export const FRONT_MATTER_KEYS = [
  ..."id kind title status severity origin agent author supersedes keep stop imported".split(" "),
  "shared",
  "visitor",
  "mirrors",
  "distilled",
  "sourcechecked",
  ...LIST_KEYS,
  ...TIME_KEYS,
];

/** What a record is for. */
export type Kind = "trap" | "decision" | "fact" | "preference" | "spec" | "plan" | "scratch";
/** How much it matters. */
export type Severity = "low" | "medium" | "high" | "critical";
export type Origin = typeof ORIGINS[number];

export interface MemoryRecord {
  id: string;
  kind: Kind;
  title: string;
  status: string;
  severity: Severity;
  paths: string[];
  tags: string[];
  /** Patterns of the shell commands that a trap concerns. */
  commands?: string[];
  /** Set when a person wants the first attempt at such a command refused. */
  stop?: boolean;
  created: number;
  updated: number;
  origin: Origin;
  agent?: string;
  author?: string;
  supersedes?: string;
  /**
   * Set when a person has reviewed the record, and wants it although it seems stale or a duplicate.
   */
  keep?: boolean;
  /** Whether it may go to other people. When this is not stated, the kind decides. */
  shared?: boolean;
  /**
   * On a server: the person whose personal record this is, if that is not the server's own user.
   */
  visitor?: string;
  /** The branch and commit at which the title and body were saved. */
  savedOn?: SavedOn;
  /** Set when the record follows a fact in a host's own memory. See `mirror_mark.ts`. */
  mirrors?: string;
  /** Set when an agent distilled the record from a session. Holds the id of the source. */
  distilled?: string;
  /** Set when a person has kept a distilled record. Unlike `keep`, it lets the record go stale. */
  reviewed?: boolean;
  /** Set when the record was read for a submodule of its project. Never stored. */
  parent?: ParentRepository;
  body: string;
  /** Warnings about ambiguous front matter. */
  doubts?: FrontMatterWarning[];
}

/** A warning about one key of a record's front matter. */
export interface FrontMatterWarning {
  key: string;
  problem: string;
}

/**
 * The location of a record's file. The record's id is derived from it, whatever the front matter
 * says.
 */
export interface RecordAddress {
  owner: string;
  kind: Kind;
  /** The file's path in its kind's folder, without a plain `.md`. */
  slug: string;
  parent?: ParentRepository;
}

/** Marks a trap that a submodule gets from a repository above it. `depth` is 1 for the nearest. */
export interface ParentRepository {
  project: string;
  name: string;
  depth: number;
}

/** What ranking and listing need to know of a record. */
export interface RecordSummary extends
  RecordAddress,
  Pick<
    MemoryRecord,
    | "title"
    | "status"
    | "severity"
    | "paths"
    | "created"
    | "updated"
    | "savedOn"
    | "supersedes"
    | "origin"
    | "keep"
    | "doubts"
    | "commands"
    | "stop"
    | "shared"
    | "visitor"
    | "author"
    | "mirrors"
    | "distilled"
    | "reviewed"
  > {
  /** The record's significant terms in order, for detecting near duplicates. */
  wording?: string;
  /** Set by `withCurrentPaths` when none of the record's paths exists any more. */
  stale?: true;
  /** Its file's stamp when it was read. */
  stamp: string;
  /** The full record as of `stamp`. Present only in a shortlist, and only for small files. */
  whole?: MemoryRecord;
}

/** A file that is not a readable record. It is reported and left alone. */
export interface DamagedFile {
  path: string;
  problem: string;
}

export const MARKDOWN_EXTENSION = /\.md$/i;

/**
 * Strips `.md` from a file name, unless `fileOf` could not restore the name, as with `a.MD` or
 * `a.md.md`.
 */
export function slugOf(file: string): string {
  const stem = file.slice(0, -3);
  return file.endsWith(".md") && !MARKDOWN_EXTENSION.test(stem) ? stem : file;
}

export function fileOf(slug: string): string {
  return MARKDOWN_EXTENSION.test(slug) ? slug : `${slug}.md`;
}

export function recordId({ owner, kind, slug, parent }: RecordAddress): string {
  const name = slug.replace(MARKDOWN_EXTENSION, "").normalize("NFC");
  const prefix = owner === GLOBAL ? `${GLOBAL}-` : "parent-".repeat(parent?.depth ?? 0);
  return `${prefix}${kind}-${name}`;
}

export function isGlobalId(id: unknown): boolean {
  return typeof id === "string" && id.startsWith(`${GLOBAL}-`);
}

/**
 * Parses an id such as `trap-slow-tests` into an address, assuming that carryover named the file.
 */
export function addressOfId(project: string, id: string): RecordAddress | undefined {
  const [, global, name, slug] = /^(global-)?([a-z]+)-([^./\\:\0][^/\\:\0]{0,200})$/.exec(id) ?? [];
  const kind = KINDS.find((kind) => kind === name);
  return kind && slug ? { owner: global ? GLOBAL : project, kind, slug } : undefined;
}

const CLOSED_STATUSES = new Set(
  "archived superseded done complete completed closed resolved cancelled rejected deprecated"
    .split(" "),
);

/** Whether a record with this status still belongs in briefs. */
export function isOpen(status: string): boolean {
  return !CLOSED_STATUSES.has(status);
}

/** Whether a record with this status is left out of lists and searches too. */
export function isRetiredStatus(status: string): boolean {
  return status === "archived" || status === "superseded";
}

/** Whether a record is private to its user, judging only by its own fields. */
export function isPersonal({ kind, shared }: Pick<MemoryRecord, "kind" | "shared">): boolean {
  return !(shared ?? (kind !== "preference" && kind !== "scratch"));
}

/**
 * Whether a record blocks a command. `origin` is checked because a file that an agent rewrote under
 * 0.1.0 may still say `stop`.
 */
export function stopsCommand(
  { kind, origin, stop }: Pick<MemoryRecord, "kind" | "origin" | "stop">,
): boolean {
  return kind === "trap" && origin === "person" && !!stop;
}

type Protectable = Pick<MemoryRecord, "kind" | "severity" | "origin" | "stop">;

/**
 * Whether only a person may change the record: a person's trap that is critical or blocks a
 * command.
 */
export function isProtected(record: Protectable): boolean {
  const { kind, severity, origin } = record;
  return stopsCommand(record) ||
    (kind === "trap" && severity === "critical" && origin === "person");
}

/** A sort order in which a person's critical traps come before whatever agents have saved. */
export function protectedFirst(a: Protectable, b: Protectable): number {
  return Number(isProtected(b)) - Number(isProtected(a));
}

/** Whether a record was picked up from a host's own memory, and no person has rewritten it. */
export function isHostsNote(
  { mirrors, origin }: Pick<MemoryRecord, "mirrors" | "origin">,
): boolean {
  return !!mirrors && origin !== "person";
}

/** Whether the body only repeats the title, as in a record that was saved as one line. */
export function repeatsTitle({ title, body }: Pick<MemoryRecord, "title" | "body">): boolean {
  return body === title || body === `${title}.`;
}

/** Titles that differ only in case, spacing or Unicode form name the same record. */
export function titleKey(title: string): string {
  return title.normalize("NFC").toLowerCase().replace(/\s+/g, " ").trim();
}

/** Returns the candidate slugs for a title, best first. The last slug is unique to the title. */
export function slugsFor(title: string): string[] {
  // A literal with Unicode classes would cost every hook a millisecond, just to be parsed.
  const words = titleKey(title).replace(new RegExp("[^\\p{L}\\p{N}\\p{M}]+", "gu"), "-");
  const slug = clip(words, 96).replace(/^-|-?…?$/g, "");
  const unique = [6, 32].map((length) => `${slug || "x"}-${sha256Hex(titleKey(title), length)}`);
  // Windows cannot hold a file with a device's name.
  return slug === "" || /^(?:con|prn|aux|nul|com\d|lpt\d)$/.test(slug) ? unique : [slug, ...unique];
}

export function splitFrontMatter(text: string): { frontMatter: string; body: string } | undefined {
  const plain = text.replace(/\r\n?/g, "\n");
  const match = /^\s*---[ \t]*\n((?:[^\n]*\n)*?)---[ \t]*(?:\n|$)/.exec(plain);
  if (!match) return undefined;
  return {
    frontMatter: match[1] ?? "",
    body: plain.slice(match[0].length).replace(/^\n+/, "").trimEnd(),
  };
}

/**
 * Parses a quoted ASCII string without escapes, an ISO time, plain words, a commit id or
 * a message's id.
 * Otherwise returns undefined.
 */
function simpleScalar(text: string): string | undefined {
  if (/^"[ !#-[\]-~]*"$/.test(text)) return parseJson(text) as string;
  if (/^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(text)) return text;
  if (/^\d[\w./-]*$/.test(text)) return Number.isNaN(Number(text)) ? text : undefined;
  if (/^[a-z][\w.-]*:\w+$/.test(text)) return text;
  const plain = /^[A-Za-z][\w ./*()'+,?!=-]*$/.test(text) && text.trim() === text;
  return plain && !/^(?:true|false|null)$/i.test(text) ? text : undefined;
}

/**
 * Parses front matter of the simple form that carryover writes, or returns undefined. This saves a
 * hook from loading the YAML parser, which takes longer than the whole hook may run.
 */
export function parseSimpleFrontMatter(text: string): Fields | undefined {
  const fields: Fields = {};
  for (const line of text.split("\n").slice(0, -1)) {
    const [, key, items, scalar = ""] = /^([a-z]+): (?:\[(.*)\]|(.+))$/.exec(line) ?? [];
    if (!key || key in fields || simpleScalar(key) === undefined) return undefined;
    const values = items === undefined ? [scalar] : items ? items.split(", ") : [];
    const parsed = values.map(simpleScalar);
    if (parsed.includes(undefined) || /,(?! )/.test(items ?? "")) return undefined;
    fields[key] = items === undefined ? parsed[0] : parsed;
  }
  return fields;
}

export async function parseFrontMatter(text: string): Promise<Fields> {
  return parseSimpleFrontMatter(text) ?? (await import("../../text/yaml.ts")).parseYamlMap(text);
}
