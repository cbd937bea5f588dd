/**
 * Redacts a memory file before a reader takes the file apart. The redactor recognises many secrets
 * by their surroundings, so a reader would hide a secret by splitting `password:` from its value or
 * a private key into paragraphs, or by turning the underscore of a token into a space.
 */
import { redact } from "../../../text/redact.ts";
import { BRIEF_TAG, stripInvisible, withoutElements } from "../../../text/sanitise.ts";

/** The block that `install` writes. */
const INSTALLED_BLOCK = /<!-- carryover:start -->[^]*?(?:<!-- carryover:end -->|$)/g;
/** How many words of a slug are tried as the start of a token. */
const MAX_SLUG_WORDS = 50;

/**
 * Removes secrets, private text, invisible characters and carryover's own text. Lines end in LF, and
 * no-break spaces become spaces.
 */
export function cleanText(text: string): string {
  const visible = stripInvisible(text).replaceAll("\u00a0", " ").replace(INSTALLED_BLOCK, "");
  return redact(withoutElements(visible, `${BRIEF_TAG}|carryover-memory`));
}

/**
 * Redacts a note's name. The redactor looks for a token at the start of a word, and a slug such as
 * `deploy_bot_ghp_…` is a single word, so the rest of the slug is tried after each separator.
 */
export function cleanName(name: string): string {
  const clean = cleanText(name).trim();
  for (const { index } of [...clean.matchAll(/[-_]/g)].slice(0, MAX_SLUG_WORDS)) {
    const rest = clean.slice(index + 1);
    const redacted = redact(rest);
    if (redacted !== rest) return clean.slice(0, index + 1) + redacted;
  }
  return clean;
}
