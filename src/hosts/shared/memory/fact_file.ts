/** Reads a file that holds one fact, with `name`, `description` and `type` in its front matter. */
import { basename } from "pathe";
import { byteLength } from "../../../system/text.ts";
import { parseTime } from "../../../system/time.ts";
import { REDACTED_MARK } from "../../../text/redact.ts";
import type { Kind } from "../../../vault/records/record.ts";
import { cleanName } from "./clean_text.ts";
import type { Note } from "./front_matter.ts";
import { statesDecision } from "./kinds.ts";
import type { HostFact } from "./store.ts";

/** The longest title that a brief shows whole. */
const MAX_TITLE_BYTES = 160;

export const isIndexFile = (path: string): boolean => basename(path).toLowerCase() === "memory.md";

export const typeOf = ({ fields }: Note): string =>
  /^\w+/.exec(fields.get("type") ?? "")?.[0].toLowerCase() ?? "";

export const isTyped = (note: Note): boolean =>
  ["user", "feedback", "project", "reference"].includes(typeOf(note));

/** Turns a slug such as `feedback_no-mocks` into "No mocks". Other names stay as they are. */
function nameToTitle(name: string): string {
  if (/\s/.test(name)) return name;
  const words = name.replace(/^(?:user|feedback|project|reference)[-_](?=.+[-_])/, "")
    .replace(/_|(?<!\d)-|-(?!\d)/g, " ").trim();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

function kindOf(type: string, summary: string): Kind {
  if (type === "user" || type === "feedback") return "preference";
  return type === "project" && statesDecision(summary) ? "decision" : "fact";
}

/**
 * Returns the file's fact, or nothing if the file says nothing. The description is the title,
 * because the name is usually a slug. If the description is too long for a title, or is a single
 * word, it opens the body, and the title is the file's heading or its name. A name with a secret
 * is not used.
 */
export function factOfFile(note: Note, path: string): HostFact[] {
  const { fields } = note;
  const description = fields.get("description") ?? "";
  const statedName = fields.get("name") || fields.get("title");
  const slug = cleanName(statedName ?? basename(path).replace(/\.md$/i, ""));
  const hasSecret = slug.includes(REDACTED_MARK);
  const name = hasSecret ? "" : nameToTitle(slug);
  const [headingLine = "", heading] = /^# +(.+)\n*/.exec(note.body) ?? [];
  const belowHeading = note.body.slice(headingLine.length);
  if (!description && !belowHeading) return [];

  const fitsTitle = (text = ""): boolean => text !== "" && byteLength(text) <= MAX_TITLE_BYTES;
  const title = [/^[\w-]*$/.test(description) ? "" : description, heading].find(fitsTitle) ?? name;
  const body = [
    description !== title && description,
    heading && heading !== title && `## ${heading}`,
    belowHeading,
  ].filter(Boolean).join("\n\n") || description;
  const firstSentence = belowHeading.split(/\n|(?<=\.) /, 1)[0];
  const at = parseTime(fields.get("modified"));
  return [{
    key: "",
    kind: kindOf(typeOf(note), [name, description, firstSentence].join("\n")),
    title,
    body,
    ...statedName && !hasSecret && { tags: [slug] },
    ...at !== undefined && { at },
  }];
}
