// Renders the Markdown that agents write. Links, images and HTML stay plain text.
import { make } from "./elements.js";

/** Bold markers come in pairs at word boundaries. Stars that follow a slash belong to a glob. */
const CODE_OR_BOLD =
  /(`[^`\n]+`|(?<![\w/*])\*\*(?=\S)(?:`[^`\n]+`|[^*`\n])+(?<![\s/])\*\*(?![\w/*]))/g;
const FENCE = /^\s*(`{3,}|~{3,})[\w+#. -]*$/;
const HEADING = /^#{1,6} +/;
const LIST_ITEM = /^( *)([-*+]|\d{1,3}[.)]) +(\[[ xX]\] )?(.*)/;
const TABLE_RULE = /^\s*\|[ |:-]*-[ |:-]*$/;
const HEADING_FENCE_OR_RULE = /^#{1,6} |^ *```[\w+#. -]*$|^ *\|[ |:-]+$/gm;

export function inlineMarkdown(text) {
  return text.split(CODE_OR_BOLD).map((part, index) => {
    if (index % 2 === 0) return part;
    return part[0] === "`"
      ? make("code", part.slice(1, -1))
      : make("strong", inlineMarkdown(part.slice(2, -2)));
  });
}

/** Removes and returns the leading lines that pass the test. */
function takeWhile(lines, test) {
  const end = lines.findIndex((line) => !test(line));
  return lines.splice(0, end < 0 ? lines.length : end);
}

function renderTable([head, , ...body]) {
  const row = (line, cell) => {
    const cells = line.trim().replace(/^\||\|$/g, "").split(/(?<!\\)\|/);
    return make("tr", cells.map((text) => make(cell, inlineMarkdown(text.trim()))));
  };
  return make("div.wide", make("table", row(head, "th"), body.map((line) => row(line, "td"))));
}

function renderListItem(line) {
  const [, indent, marker, checkbox, text] = LIST_ITEM.exec(line);
  const bullet = checkbox ? (checkbox === "[ ] " ? "☐" : "☑") : /\d/.test(marker) ? marker : "•";
  const item = make("div.item", make("span.sign", bullet), make("span", inlineMarkdown(text)));
  item.style.marginLeft = `${Math.min(indent.length, 8) * 0.6}em`;
  return item;
}

function takeBlock(lines) {
  if (lines[0].trimStart().startsWith("|") && TABLE_RULE.test(lines[1] ?? "")) {
    return renderTable(takeWhile(lines, (line) => line.trimStart().startsWith("|")));
  }
  const line = lines.shift();
  const fence = FENCE.exec(line)?.[1];
  if (fence) {
    const code = takeWhile(lines, (other) => other.trim() !== fence);
    lines.shift();
    return make("pre", code.join("\n"));
  }
  if (HEADING.test(line)) return make("p.title", inlineMarkdown(line.replace(HEADING, "")));
  if (LIST_ITEM.test(line)) return renderListItem(line);
  if (/^-{3,}$/.test(line)) return make("hr");
  return line.trim() === "" ? make("div.space") : make("p", inlineMarkdown(line));
}

export function markdown(text) {
  const lines = text.trim().split("\n");
  const blocks = [];
  while (lines.length > 0) blocks.push(takeBlock(lines));
  return make("div.prose", blocks);
}

/** Returns Markdown without the markers of code and bold text, as `inlineMarkdown` shows it. */
export function plainText(text) {
  return text.replace(
    CODE_OR_BOLD,
    (part) => part[0] === "`" ? part.slice(1, -1) : plainText(part.slice(2, -2)),
  );
}

/** Returns the start of a text on one line. Use this for commands, errors and paths. */
export function shortLine(text, length) {
  const line = text.slice(0, length * 3).replace(/\s+/g, " ");
  return line.length > length ? `${line.slice(0, length).replace(/\s\S{0,20}$/, "")}…` : line;
}

/** Returns the start of some Markdown on one line, without its markers. */
export function previewText(text, length) {
  const start = plainText(text.slice(0, length * 6)).replace(HEADING_FENCE_OR_RULE, "");
  return shortLine(start.trim(), length);
}
