/** Rates how strongly a name, such as `DB_PASSWORD_STAGING` or `maxTokens`, implies a secret. */

/**
 * How strongly a name implies a secret, and so which values are redacted. Strongest first:
 * - `password` (`DB_PASSWORD`): any word.
 * - `token` (`API_KEY`, `authToken`): any word that is not short.
 * - `hint` (`credentials`): a value that looks like a secret.
 * - `key` (`key`, `salt`): only a long random value.
 */
export type NameStrength = "password" | "token" | "hint" | "key";

/**
 * Rates one lower-case word of a name. The previous word can change the result: "api key" is a
 * token, and "cache key", "first pass" and "page token" are not secrets.
 */
function strengthOfWord(word: string, previousWord: string): NameStrength | undefined {
  if (
    /pass(?:wor[dt]|wd|phrase|code)$|secret$|^(?:db|store|key|require|ssh|user|admin|root|smtp)(?:pass|pwd?)$|^(?:pwd?|psk|rootpw|bindpw|masterauth|mnemonic)$/
      .test(word)
  ) {
    return "password";
  }
  if (word === "phrase") {
    return /^(?:seed|recovery|pass|secret)$/.test(previousWord) ? "password" : undefined;
  }
  if (word === "pass") {
    return /^(?:first|second|third|last|next|final|single|multi|one|two|render|should|must|all|by|low|high|tests?)$/
        .test(previousWord)
      ? undefined
      : "password";
  }
  if (word.endsWith("token")) {
    return /^(?:page|next|continuation|cancel\w*|design|eos|bos|pad|unk|sep|mask|stop)$/.test(
        previousWord,
      )
      ? undefined
      : "token";
  }
  if (word === "signature" && previousWord === "access") return "token";
  if (word.endsWith("key")) {
    const qualifier = word.slice(0, -3) || previousWord;
    if (
      /(?:api|access|private|secret|account|signing|encryption|master|licen[cs]e|service|app|auth|subscription|client|shared|admin|role)$/
        .test(qualifier)
    ) return "token";
    return /^(?:pub|public|cache|primary|foreign|sort|partition|row|idempotency|object|host|mon|hot)$/
        .test(qualifier)
      ? undefined
      : "key";
  }
  if (/^(?:cred(?:ential)?s?|auth|secrets|passwords|pin)$/.test(word)) return "hint";
  return /^(?:tokens|keys|salt|pepper|pat|jwt|sessionid)$/.test(word) ? "key" : undefined;
}

/**
 * Rates a whole name by its last word that names a secret, and by the words after that word.
 * Returns undefined if the name is not a secret's: `DB_PASSWORD_STAGING` is a password, but
 * `PASSWORD_FILE` and `maxTokens` are not secrets.
 */
export function strengthOfName(name: string): NameStrength | undefined {
  const words = name.replace(/([a-z])(?=[A-Z])|([A-Z])(?=[A-Z][a-z]{2})/g, "$& ").toLowerCase()
    .match(/[a-z]+/g) ?? [];
  if (/^(?:max|min|num|has|is|use|no|show|allow|skip|ask|total)$/.test(words[0] ?? "")) {
    return undefined;
  }
  // This git setting holds the id of a public key.
  if (name === "user.signingkey") return undefined;
  const strengths = words.map((word, at) => strengthOfWord(word, words[at - 1] ?? ""));
  const at = strengths.findLastIndex(Boolean);
  const strength = strengths[at];
  const suffix = words.slice(at + 1).join(" ");
  if (
    !strength ||
    /^(?:(?:prod|production|stag(?:e|ing)|dev|test|local|live|old|new|value|base|data|plain|text|string|confirm\w*|b|hex) ?)*$/
      .test(suffix)
  ) {
    return strength;
  }
  // In HashiCorp Vault's AppRole login, the "secret id" is the credential.
  if (words.slice(at).join(" ") === "secret id") return "key";
  // Names such as `TOKEN_URL` describe a secret, but do not hold one.
  if (
    /\b(?:file|path|dir|url|uri|endpoint|names?|type|kind|len|length|size|count|limit|ttl|expir\w+|timeout|at|env|var|ref|arn|header|prefix|field|label|policy|regex|pattern|method|mode|provider|format|version|algorithm|user(?:name)?|host|port|domain|id|stdin|command|cmd|error|usage|helper|store|md|[jt]sx?|json|go|rs|py)$/
      .test(suffix)
  ) return undefined;
  // An unknown suffix, as in `PASSWORD_ALICE`, weakens the name.
  const isEmphatic = name === name.toUpperCase() || /^pass(?:word|wd)/.test(words[at] ?? "");
  return isEmphatic && (strength === "password" || strength === "token") ? "hint" : "key";
}

/**
 * Whether a name also has everyday meanings, as in "the tests pass", `closeToken` or `shadowPass`.
 */
export function isAmbiguousName(name: string, strength: NameStrength): boolean {
  if (strength === "hint" || strength === "key") return true;
  if (/^-*(?:pass|secret|token|pwd?|psk|mnemonic)\d*$/i.test(name)) return true;
  return /token$|pass$/i.test(name) && name !== name.toUpperCase() &&
    !/api|access|auth|refresh|bearer|bot|session|secret|personal|private|git|slack|npm|vault|deploy|admin|root|user|db|smtp|ssh|store|key|require/i
      .test(name);
}
