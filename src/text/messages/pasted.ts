/** Separates what a user wrote from the code, logs and data that they pasted. */

/** Replaces each long data URL with a short label, such as `[pasted image/png]`. */
export function withoutDataUrls(text: string): string {
  if (!text.includes(";base64,")) return text;
  return text.replace(
    /data:([\w.+/-]{1,80})(?:;[\w=.-]{1,40}){0,4};base64,([\w+/=%-]+)/g,
    (whole, type: string, data: string) => data.length < 100 ? whole : `[pasted ${type}]`,
  );
}

/** Replaces data URLs, and any other long run of base64-like text, with short labels. */
export function withoutEncodedData(text: string): string {
  const labelled = withoutDataUrls(text);
  // Every run of 300 characters has a line of at least 60, and most messages have no such line.
  if (!/(?<![\w+/=-])[\w+/=-]{60}/.test(labelled)) return labelled;
  return labelled.replace(
    /[\w+/=-]+(?:\n[\w+/=]{60,})*/g,
    (run) => run.length < 300 ? run : "[pasted data]",
  );
}

/** Matches lines that are indented, or that start like a log line, a stack trace or a table row. */
const OUTPUT_LINE =
  /^(?:\s{2}|\t|[[{}\]<>|+$#@%]|\d{2,4}[-:/]\d\d|[A-Z]{3,}\b[: ]|\w*(?:Error|Exception)\b|Traceback|at \S+ \(|\S+:\d+)/;

/** Whether a line is mostly words, and does not look like code or program output. */
function isProse(line: string): boolean {
  const letters = line.replace(/\S*[/\\]\S*|`[^`]*`/g, "").replace(/[ -@[-`{-~]/g, "").length;
  const words = line.split(" ").length;
  return !OUTPUT_LINE.test(line) && !/[;{}]$/.test(line) && letters > 3 &&
    (letters > line.length / 2 || letters > 4 * Math.max(3, words / 2));
}

const SHORT_MESSAGE_LENGTH = 300;

/**
 * Returns the sentences of a long message, without the code, logs and data pasted around them. A
 * short message is not filtered. The result is empty if a long message has no sentence.
 */
export function proseOf(message: string): string {
  const text = withoutEncodedData(message).replace(/\[(?:pasted|Pasted|Image) [^\]]{1,90}\]/g, "")
    .trim();
  if (text.length <= SHORT_MESSAGE_LENGTH) return text;
  const lines = text.replace(/^\s*```[^]*?(?:\n\s*```|$(?![^]))/gm, "").split("\n");
  return lines.filter(isProse).join("\n");
}
