/** Finds a secret next to its name, in the syntax of any config file or programming language. */
import type { Mention } from "./mentions.ts";
import { isSecretPair, type NameValuePair } from "./name_value_pairs.ts";
import { separatorPatterns } from "./separators.ts";
import {
  matchAt,
  MAX_JUDGED_LENGTH,
  readValueAt,
  type TextSpan,
  type Value,
  withoutTrailingWords,
} from "./values.ts";

type SeparatedValue = Pick<NameValuePair, "separatorKind" | "separator" | "value">;

/** Returns the text of an XML element from `start`, up to the next tag or the end of the line. */
function elementTextAt(text: string, start: number): Value {
  const inside = matchAt(/(?:(?!\]\]>)[^<\n])*/y, text, start)?.[0].trimEnd() ?? "";
  return { text: inside, start, end: start + inside.length, quote: "" };
}

/** Returns the value after the name that ends at `end`, with the separator between them. */
function valueAfter(
  text: string,
  end: number,
  before: string,
  maxLength = MAX_JUDGED_LENGTH,
): SeparatedValue | undefined {
  for (const [separatorKind, pattern] of separatorPatterns()) {
    if (separatorKind === "markup" && !/<(?:\w+:)?$|<\w+>$|=["']$/.test(before)) continue;
    const separator = matchAt(pattern, text, end)?.[0];
    if (separator === undefined) continue;
    const at = end + separator.length;
    const rawValue = (separatorKind === "markup" ? elementTextAt : readValueAt)(
      text.slice(0, at + maxLength),
      at,
    );
    const value = rawValue &&
      (separatorKind === "tight" || separatorKind === "markup"
        ? rawValue
        : withoutTrailingWords(rawValue));
    return value && { separatorKind, separator, value };
  }
  return undefined;
}

/** Returns a value that comes before its name: `{"value": "fake1234", "name": "DB_PASSWORD"}`. */
function valueBefore(text: string, start: number): SeparatedValue | undefined {
  const pattern =
    /(?<=((?:- |\{\s{0,80}"?|<\w{1,20} )value"? ?[:=] ?)(\S{1,200}\s{1,80}"?(?:name|key)"? ?[:=] ?["']?))/y;
  const between = matchAt(pattern, text, start)?.[2];
  const value = between ? readValueAt(text, start - between.length) : undefined;
  return value && { separatorKind: "sign", separator: "", value };
}

/** Returns the span of the value that is paired with a mention, if the value is a secret. */
export function findInCodeOrConfig(text: string, mention: Mention): TextSpan | undefined {
  const { start, end, before } = mention;
  const separated = valueBefore(text, start) ?? valueAfter(text, end, before);
  if (!separated) return undefined;
  const { value } = separated;
  const after = matchAt(/.{0,200}/y, text, value.end + value.quote.length)?.[0] ?? "";
  if (!isSecretPair({ ...mention, after, ...separated })) return undefined;
  // Only the start of a long value was judged, so read the value again without a limit.
  return value.start > end && valueAfter(text, end, before, Infinity)?.value || value;
}
