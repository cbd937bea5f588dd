/** A secret's name beside its value, in the syntax of any config file or programming language. */
import type { Mention } from "./mentions.ts";
import { isSecret, type Pair } from "./pairs.ts";
import { ties } from "./separators.ts";
import { JUDGED, matchAt, type Span, type Value, valueAt, withoutTrailingWords } from "./values.ts";

type Tied = Pick<Pair, "tie" | "sign" | "value">;

function elementAt(text: string, start: number): Value {
  const inside = matchAt(/(?:(?!\]\]>)[^<\n])*/y, text, start)?.[0].trimEnd() ?? "";
  return { text: inside, start, end: start + inside.length, quote: "" };
}

/** The value that follows the name which ends at `end`, and how it is tied to it. */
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

/** A `value` that stands before its `name`, as in an item whose keys were written the other way. */
function valueBefore(text: string, start: number): Tied | undefined {
  const pattern =
    /(?<=((?:- |\{\s{0,80}"?|<\w{1,20} )value"? ?[:=] ?)(\S{1,200}\s{1,80}"?(?:name|key)"? ?[:=] ?["']?))/y;
  const between = matchAt(pattern, text, start)?.[2];
  const value = between ? valueAt(text, start - between.length) : undefined;
  return value && { tie: "sign", sign: "", value };
}

export function findInSyntax(text: string, mention: Mention): Span | undefined {
  const { start, end, before } = mention;
  const tied = valueBefore(text, start) ?? valueAfter(text, end, before);
  if (!tied) return undefined;
  const { value } = tied;
  const after = matchAt(/.{0,200}/y, text, value.end + value.quote.length)?.[0] ?? "";
  if (!isSecret({ ...mention, after, ...tied })) return undefined;
  return value.start > end && valueAfter(text, end, before, Infinity)?.value || value;
}
