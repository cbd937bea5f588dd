/** Finds a secret next to its name, in the syntax of any config file or programming language. */
import type { Mention } from "./mentions.ts";
import { isSecret, type Pair } from "./pairs.ts";
import { ties } from "./separators.ts";
import { JUDGED, matchAt, type Span, type Value, valueAt, withoutTrailingWords } from "./values.ts";

type Tied = Pick<Pair, "tie" | "sign" | "value">;

/** Returns the text of an XML element from `start`, up to the next tag or the end of the line. */
function elementAt(text: string, start: number): Value {
  const inside = matchAt(/(?:(?!\]\]>)[^<\n])*/y, text, start)?.[0].trimEnd() ?? "";
  return { text: inside, start, end: start + inside.length, quote: "" };
}

/** Returns the value after the name that ends at `end`, with the separator between them. */
function valueAfter(
  text: string,
  end: number,
  before: string,
  most = JUDGED,
): Tied | undefined {
  for (const [tie, pattern] of ties()) {
    if (tie === "markup" && !/<(?:\w+:)?$|<\w+>$|=["']$/.test(before)) continue;
    const sign = matchAt(pattern, text, end)?.[0];
    if (sign === undefined) continue;
    const at = end + sign.length;
    const read = (tie === "markup" ? elementAt : valueAt)(text.slice(0, at + most), at);
    const value = read && (tie === "tight" || tie === "markup" ? read : withoutTrailingWords(read));
    return value && { tie, sign, value };
  }
  return undefined;
}

/** Returns a value that comes before its name: `{"value": "fake1234", "name": "DB_PASSWORD"}`. */
function valueBefore(text: string, start: number): Tied | undefined {
  const pattern =
    /(?<=((?:- |\{\s{0,80}"?|<\w{1,20} )value"? ?[:=] ?)(\S{1,200}\s{1,80}"?(?:name|key)"? ?[:=] ?["']?))/y;
  const between = matchAt(pattern, text, start)?.[2];
  const value = between ? valueAt(text, start - between.length) : undefined;
  return value && { tie: "sign", sign: "", value };
}

/** Returns the span of the value that is paired with a mention, if the value is a secret. */
export function findInSyntax(text: string, mention: Mention): Span | undefined {
  const { start, end, before } = mention;
  const tied = valueBefore(text, start) ?? valueAfter(text, end, before);
  if (!tied) return undefined;
  const { value } = tied;
  const after = matchAt(/.{0,200}/y, text, value.end + value.quote.length)?.[0] ?? "";
  if (!isSecret({ ...mention, after, ...tied })) return undefined;
  // Only the start of a long value was judged, so read the value again without a limit.
  return value.start > end && valueAfter(text, end, before, Infinity)?.value || value;
}
