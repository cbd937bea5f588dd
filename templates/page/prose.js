// Renders the Markdown that agents write. Links, images and HTML stay plain text.
import { make } from "./elements.js";

const CODE_OR_BOLD = /(`[^`\n]+`|\*\*(?=\S)[^*\n]+\*\*)/;
const FENCE = /^\s*(`{3,}|~{3,})[\w+#. -]*$/;
const HEADING = /^#{1,6} +/;
const LIST_ITEM = /^( *)([-*+]|\d{1,3}[.)]) +(\[[ xX]\] )?(.*)/;
const TABLE_RULE = /^\s*\|[ |:-]*-[ |:-]*$/;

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

/** The start of a text on one line, without Markdown's signs. */
export function previewText(text, length) {
  const line = text.slice(0, length * 3).replace(/\*\*|`|^#{1,6} /gm, "").replace(/\s+/g, " ");
  return line.length > length ? `${line.slice(0, length).replace(/\s\S{0,20}$/, "")}…` : line;
}

/** Marks the words wherever they stand in the element's text. */
export function highlightTerms(element, terms) {
  if (terms.length === 0) return element;
  const escaped = terms.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = new RegExp(`(${escaped.sort((a, b) => b.length - a.length).join("|")})`, "i");
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes) {
    const parts = node.data.split(pattern).map((part, at) => at % 2 ? make("mark", part) : part);
    if (parts.length > 1) node.replaceWith(make("span", parts));
  }
  return element;
}

/** A query's words. Double quotes keep a phrase together. */
export function queryTerms(query = "") {
  const found = [...query.toLowerCase().matchAll(/"([^"]+)"|[^\s"]+/g)];
  return [...new Set(found.map(([term, phrase]) => phrase ?? term))].slice(0, 20);
}
