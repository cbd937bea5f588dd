/** The `promote` operation, which copies a record into the repository as a Markdown file. */
import { basename, dirname, relative } from "pathe";
import * as z from "zod/mini";
import { HOSTS } from "../hosts/catalog.ts";
import { absolutePath, isWithin } from "../system/environment.ts";
import { Failure } from "../system/errors.ts";
import { exists, listNames, modeOf, realPath, statOf, writeAtomic } from "../system/files.ts";
import { resolvePath } from "../system/paths.ts";
import { sanitiseLine, stripInvisible } from "../text/sanitise.ts";
import { isGlobalId, slugsFor } from "../vault/records/record.ts";
import { getOperation, type RecordView } from "./get.ts";
import { defineOperation } from "./user_operation.ts";
import { described, flag, nonEmptyText } from "../system/schemas.ts";
import { performOperation } from "./perform.ts";

/**
 * Matches files that agents take instructions from, such as AGENTS.md or one named after a host.
 */
const RULES_FILE = new RegExp(
  `^(?:agents?|conventions|memory|skill|${
    HOSTS.map(({ id }) => id).join("|")
  })(?:\\.\\w+)?\\.md$|instructions\\.md$`,
  "i",
);

/** Renders a record as plain Markdown, or as an ADR (architecture decision record). */
function renderDocument({ body, created, ...record }: RecordView, format: string): string {
  const [title, status] = [record.title, record.status].map(sanitiseLine);
  if (format !== "adr") return `# ${title}\n\n${body}\n`;
  const state = status === "active" ? "Accepted" : status;
  return `# ${title}\n\nDate: ${
    created.slice(0, 10)
  }\n\n## Status\n\n${state}\n\n## Decision\n\n${body}\n`;
}

/** Returns a path in `folder` that is named after the title. An ADR also gets the next number. */
function pathInFolder(folder: string, title: string, format: string): string {
  const lastNumber = Math.max(0, ...listNames(folder, ".md").map((name) => parseInt(name) || 0));
  return `${folder}/${format === "adr" ? `${String(lastNumber + 1).padStart(4, "0")}-` : ""}${
    slugsFor(title)[0]
  }.md`;
}

/**
 * Returns why the path may not be written, if so. An MCP client (`confined`) has stricter rules.
 */
function destinationProblem(
  path: string,
  top: string,
  confined: boolean | undefined,
): string | undefined {
  if (!isWithin(path, top)) return "it is outside the repository";
  const parts = relative(top, path).split("/");
  if (parts.some((part) => /^\.git$/i.test(part))) return "it is inside .git";
  if (parts.some((part) => sanitiseLine(part) !== part)) return "its name has a control character";
  if (!confined) return undefined;
  if (parts.some((part) => part.startsWith("."))) return "it is a dot-file or in a dot-folder";
  if (!/^[^:]*\.md$/i.test(basename(path))) return "it is not a Markdown file";
  return RULES_FILE.test(basename(path)) ? "it is an agent's rules file" : undefined;
}

export const promoteOperation = defineOperation({
  name: "promote",
  description:
    "Copy a record into the repository as a new Markdown file, when the user wants it committed.",
  input: {
    id: nonEmptyText(400),
    dest: described(nonEmptyText(1000), "Path in the repository"),
    format: z.optional(z.enum(["markdown", "adr"])),
    force: flag,
  },
  cliOnlyArguments: ["force"],
  effect: "adds",
  idArguments: ["id", "dest"],
  isGlobal: ({ id }) => isGlobalId(id),
  runsOnClient: true,
  async run({ context, project, caller }, { id, dest, format = "markdown", force }) {
    const { env } = context;
    const top = project.checkout?.top;
    if (!top) {
      throw new Failure("NO_PROJECT", "promote needs the project's folder: give project as a path");
    }
    const record = await performOperation(context, project, getOperation, { id }, caller);
    if ("messages" in record) throw new Failure("USAGE", `"${id}" is not a record`);
    const requestedPath = !caller.confined && isWithin(realPath(env.cwd), top)
      ? absolutePath(env, dest)
      : resolvePath(top, dest);
    const path = realPath(
      /[/\\]$/.test(dest) || statOf(requestedPath)?.isDirectory
        ? pathInFolder(requestedPath, record.title, format)
        : requestedPath,
    );
    const problem = destinationProblem(path, top, caller.confined) ??
      (exists(path) && !force
        ? `it exists${caller.confined ? "" : "; --force replaces it"}`
        : undefined);
    if (problem) throw new Failure("REFUSED", `Cannot write dest "${dest}": ${problem}`);
    Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o755 });
    writeAtomic(path, stripInvisible(renderDocument(record, format)), {
      mode: modeOf(path),
      newMode: 0o644,
    });
    return { id: record.id, path };
  },
  formatText: ({ id, path }) => `Wrote ${id} to ${path}`,
});
