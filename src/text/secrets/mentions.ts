/** Finds every mention of a secret's name in a text, such as "password", `API_KEY` or "密码". */
import {
  ASCII_FOREIGN_NAMES,
  GROUP_MEANINGS,
  hasSecretQualifier,
  nonAsciiNamesPattern,
  translateAsciiName,
} from "./languages.ts";
import { isAmbiguousName, type NameStrength, strengthOfName } from "./name_strength.ts";
import { matchAt } from "./values.ts";

export interface Mention {
  /** The identifier as written, or the English translation of a word in another language. */
  name: string;
  start: number;
  end: number;
  strength: NameStrength;
  /** Set when the name has everyday meanings too, as "pass", "token" and "key" do. */
  isAmbiguous: boolean;
  /** Whether the name is in a language other than English. */
  isForeign: boolean;
  /** Up to 80 characters of the text just before the name. */
  before: string;
}

/** Substrings of which every English name of a secret contains at least one. */
const NAME_STEMS =
  "accesssignature|pass|pw|psk|secret|token|cred|auth|key|salt|pepper|mnemonic|phrase|sessionid|jwt|(?<![a-z])p(?:in|at)(?![a-z])";

let stemPattern: RegExp | undefined;

/**
 * Matches a word before "key", "token", "secret" or "phrase" that is part of the name: "API key".
 */
const QUALIFIER_BEFORE =
  /\b(?:api|access|secret|license|private|auth|bearer|refresh|bot|client|app|jwt|session|cookie|shared|webhook|encryption|master|public|cache|idempotency|design|seed|recovery|pass) $/i;

const textBefore = (text: string, start: number): string =>
  text.slice(Math.max(0, start - 80), start);

/** Returns a list with the mention, or an empty list if `name` does not name a secret here. */
function mentionOf(text: string, name: string, start: number, end: number): Mention[] {
  const strength = strengthOfName(name);
  const before = textBefore(text, start);
  // A user name in a URL, such as `x-access-token`, is left to the rules for URLs.
  if (!strength || before.endsWith("://")) return [];
  if (name === "passwd" && before.endsWith("etc/")) return [];
  const ambiguous = isAmbiguousName(name, strength);
  return [{ name, start, end, strength, isAmbiguous: ambiguous, isForeign: false, before }];
}

/** Like `mentionOf`, for a word in another language. `meaning` is its English translation. */
function foreignMention(text: string, meaning: string, start: number, end: number): Mention[] {
  const suffix = matchAt(/(?: d[ea']| de la)? ?API\b/y, text, end)?.[0] ?? "";
  const isApiKey = !/^pass| /.test(meaning) &&
    hasSecretQualifier(text.slice(Math.max(0, start - 12), end + 12));
  return mentionOf(text, isApiKey ? "API key" : meaning, start, end + suffix.length)
    .map((mention) => ({ ...mention, isForeign: true }));
}

/** Returns the mentions in the order of the text. */
export function findMentions(text: string): Mention[] {
  const mentions: Mention[] = [];
  stemPattern ??= new RegExp(`(${ASCII_FOREIGN_NAMES})(?![a-z])|${NAME_STEMS}`, "gi");
  for (let stem; (stem = stemPattern.exec(text));) {
    if (stem[1]) {
      mentions.push(
        ...foreignMention(text, translateAsciiName(stem[1]), stem.index, stemPattern.lastIndex),
      );
      continue;
    }
    // Extend the stem to the whole identifier, such as `PASS` to `DB_PASSWORD`.
    const [, left = "", right = ""] =
      matchAt(/(?<=([\w.-]{0,80}))((?:[\w-]|\.(?=\w)){1,80})/y, text, stem.index) ?? [];
    const start = stem.index - left.length;
    const end = stemPattern.lastIndex = stem.index + right.length;
    const qualifier = /^(?:key|token|secret|phrase)-*$/i.test(left + right) &&
      QUALIFIER_BEFORE.exec(text.slice(Math.max(0, start - 13), start))?.[0];
    mentions.push(...mentionOf(text, (qualifier || "") + left + right, start, end));
  }
  // Skip the large non-ASCII pattern unless the text has letters that it could match.
  if (!/[\u00c0-\u1fff\u3040-\ud7af]/.test(text)) return mentions;
  for (const match of text.matchAll(nonAsciiNamesPattern())) {
    const meaning = GROUP_MEANINGS[match.findLastIndex(Boolean) - 1] ?? "";
    mentions.push(...foreignMention(text, meaning, match.index, match.index + match[0].length));
  }
  return mentions.sort((a, b) => a.start - b.start);
}
