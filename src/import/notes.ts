/** A Markdown file that someone kept by hand, read as a record. */
import { basename, dirname, relative } from "pathe";
import { isWithin } from "../system/environment.ts";
import { describeError, Failure } from "../system/errors.ts";
import { realPath, statOf } from "../system/files.ts";
import { asFields, asText, type Fields, firstText } from "../system/json.ts";
import { LIMITS } from "../system/limits.ts";
import { decodeStrictly } from "../system/stdio.ts";
import {
  type Kind,
  KINDS,
  SEVERITIES,
  type Severity,
  splitFrontMatter,
  TIME_KEYS,
} from "../vault/records/record.ts";

export interface Note {
  /** The input of `remember`. */
  fields: {
    kind: Kind;
    title: string;
    body: string;
    severity?: Severity;
    status?: string;
    path: string[];
    command?: string[];
    tag: string[];
  };
  /** How the title names the file. */
  source: string;
  isOutside: boolean;
  /** Set when the front matter gives the kind, which is else guessed from the file's path. */
  statesKind: boolean;
  /** What the front matter says that could not be taken. */
  problems: string[];
}

const STATUS_CHARACTERS = 40;
/** A person sets these on the record itself. */
const NOT_IMPORTED = ["stop", "keep", "supersedes"];

/** What agents' own memory files call their kinds, and the folders that people keep them in. */
const OTHER_NAMES: Record<string, Kind> = {
  feedback: "preference",
  user: "preference",
  adr: "decision",
};

export function kindNamed(name: unknown): Kind | undefined {
  const singular = asText(name).toLowerCase().replace(/s$/, "");
  return KINDS.find((kind) => kind === singular) ??
    (Object.hasOwn(OTHER_NAMES, singular) ? OTHER_NAMES[singular] : undefined);
}

/** A note's front matter and its text. Front matter that cannot be read stays part of the text. */
async function splitNote(
  text: string,
): Promise<{ fields: Fields; body: string; problems: string[] }> {
  const parts = splitFrontMatter(text);
  if (!parts) return { fields: {}, body: text, problems: [] };
  const { readTyped } = await import("../vault/records/lenient_front_matter.ts");
  try {
    const { fields, doubts } = readTyped(parts.frontMatter);
    const body = [firstText(fields.description), parts.body].filter(Boolean).join("\n\n");
    // A record is dated by its import, so a doubt about a date changes nothing.
    const problems = doubts.flatMap(({ key, problem }) => TIME_KEYS.includes(key) ? [] : problem);
    return { fields, body, problems };
  } catch (error) {
    // A note may also open with a rule, and have another further down.
    const isMeant = /^\s*[\w-]+\s*:/.test(parts.frontMatter);
    const problem = `the front matter is kept as text: ${describeError(error)}`;
    return { fields: {}, body: text, problems: isMeant ? [problem] : [] };
  }
}

/** Undefined for an empty file. `top` is the work tree, from which the file is named. */
export async function readNote(
  path: string,
  top: string | undefined,
): Promise<Note | undefined> {
  if ((statOf(path)?.size ?? 0) > LIMITS.recordBody) {
    throw new Failure(
      "REFUSED",
      `It is over the limit of ${LIMITS.recordBody} bytes for a record: split it`,
    );
  }
  const text = decodeStrictly(Deno.readFileSync(path), "It").replace(/\r\n?/g, "\n").trim();
  const { fields, body, problems } = await splitNote(text);
  if (body === "") return undefined;
  const folder = basename(dirname(path));
  const real = realPath(path);
  const isOutside = !top || !isWithin(real, top);
  const source = (isOutside ? `${folder}/${basename(path)}` : relative(top, real)).slice(-160);
  const heading = firstText(fields.title, fields.name, /^#{1,3} +(.+)/m.exec(body)?.[1])?.trim();
  const stated = [fields.kind, fields.type, asFields(fields.metadata).type].map(kindNamed)
    .find(Boolean);
  const kind = stated ?? kindNamed(folder) ?? kindNamed(basename(path, ".md")) ?? "fact";
  const keyword = (value: unknown): string =>
    asText(value).normalize("NFKC").trim().toLowerCase().replace(/[.!]$/, "");
  const severity = SEVERITIES.find((severity) => severity === keyword(fields.severity));
  if (fields.severity && !severity) {
    problems.push(`severity is not read: write one of ${SEVERITIES.join(", ")}`);
  }
  const status = typeof fields.status === "string" && keyword(fields.status);
  const isStatus = !!status && status.length <= STATUS_CHARACTERS;
  if (fields.status && !isStatus) {
    problems.push(`status is not read: write a word of at most ${STATUS_CHARACTERS} characters`);
  }
  const unread = [...NOT_IMPORTED, ...kind === "trap" ? [] : ["commands"]];
  for (const key of unread.filter((key) => fields[key])) problems.push(`${key} is not imported`);
  const texts = (value: unknown): string[] => [value ?? []].flat().map(asText).filter(Boolean);
  return {
    fields: {
      kind,
      // With the file in the title, two notes under one heading stay two records.
      title: heading ? `${heading.slice(0, 120)} (${source})` : source,
      body,
      severity,
      status: isStatus ? status : undefined,
      path: texts(fields.paths),
      command: kind === "trap" ? texts(fields.commands) : undefined,
      tag: texts(fields.tags),
    },
    source,
    isOutside,
    statesKind: !!stated,
    problems,
  };
}
