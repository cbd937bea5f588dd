/** Builds one self-contained HTML file from `templates/page/` and the page's data. */
import conversation from "../../templates/page/conversation.js" with { type: "text" };
import data from "../../templates/page/data.js" with { type: "text" };
import elements from "../../templates/page/elements.js" with { type: "text" };
import home from "../../templates/page/home.js" with { type: "text" };
import jumps from "../../templates/page/jumps.js" with { type: "text" };
import matching from "../../templates/page/matching.js" with { type: "text" };
import memory from "../../templates/page/memory.js" with { type: "text" };
import css from "../../templates/page/page.css" with { type: "text" };
import html from "../../templates/page/page.html" with { type: "text" };
import page from "../../templates/page/page.js" with { type: "text" };
import places from "../../templates/page/places.js" with { type: "text" };
import projects from "../../templates/page/projects.js" with { type: "text" };
import prose from "../../templates/page/prose.js" with { type: "text" };
import recap from "../../templates/page/recap.js" with { type: "text" };
import search from "../../templates/page/search.js" with { type: "text" };
import session from "../../templates/page/session.js" with { type: "text" };
import sessions from "../../templates/page/sessions.js" with { type: "text" };
import { randomId } from "../system/hash.ts";
import { fillTemplate } from "../system/text.ts";
import { stripInvisible } from "../text/sanitise.ts";

/** Inline scripts cannot import each other, so the modules are concatenated in dependency order. */
const SCRIPT = [
  data,
  elements,
  places,
  prose,
  matching,
  sessions,
  recap,
  jumps,
  conversation,
  session,
  memory,
  search,
  home,
  projects,
  page,
]
  .join("\n").replace(/^import [^;]+;$|^export /gm, "");

/** Returns JSON that is safe in a script element: `<` is escaped, so no text can close the tag. */
export function pageJson(value: unknown): string {
  return JSON.stringify(
    value,
    (_, field) => typeof field === "string" ? stripInvisible(field) : field,
  )
    .replaceAll("<", "\\u003c");
}

const jsonElement = (json: string): string => `<script type="application/json">${json}</script>`;

/**
 * Returns the page. The conversations come after the script, so the first view renders before they
 * have loaded. Each conversation is a separate element, which is parsed only when needed.
 */
export function pageHtml(content: unknown, conversations: string[] = []): string {
  return fillTemplate(html, {
    css,
    script: SCRIPT,
    content: jsonElement(pageJson(content)),
    conversations: conversations.map(jsonElement).join("\n"),
    nonce: randomId(),
  });
}
