/** The `token` command: adds, lists and revokes the access tokens of this machine's server. */
import { Argument } from "commander";
import { authorName } from "../projects/author.ts";
import { projectFor, requireProject } from "../projects/identify.ts";
import { identityOf, storedProject, storeProject } from "../projects/projects.ts";
import { typedRemote } from "../projects/remotes.ts";
import type { Visitor } from "../home/context.ts";
import { codeOf, Failure } from "../system/errors.ts";
import { LIMITS } from "../system/limits.ts";
import {
  collect,
  emit,
  emitTable,
  examples,
  type Front,
  plainCommand,
  type Register,
} from "./front.ts";

const loadTokens = () => import("../server/tokens.ts");

/** Returns the table cells for a token's holder: name, rights and projects. */
const rowOf = ({ author, projects, readOnly }: Visitor): string[] => [
  author ?? "",
  readOnly ? "read-only" : "read and write",
  projects?.join(", ") ?? "every project, and the global records",
];

/**
 * Returns the id of the project that `--project` names. A project that is named by its id or its
 * remote need not exist on this machine yet.
 */
async function grantedId({ context }: Front, wanted: string): Promise<string> {
  if (wanted.trim() === "") throw new Failure("USAGE", "--project must not be empty");
  const project = await requireProject(context, wanted).catch((error) => {
    const remote = typedRemote(wanted);
    if (codeOf(error) !== "NO_PROJECT") throw error;
    if (remote) return projectFor(context, identityOf(remote));
    // The form of a project id, such as "shop-0123456789".
    if (!/^[a-z0-9][a-z0-9-]{0,40}-[0-9a-f]{10}$/.test(wanted)) throw error;
    return undefined;
  });
  if (project) await storeProject(context, project);
  return project?.id ?? wanted;
}

async function add(
  front: Front,
  name: string,
  { project: wanted, readOnly = false }: { project?: string[]; readOnly?: boolean },
): Promise<void> {
  const ids = new Set<string>();
  for (const one of wanted ?? []) ids.add(await grantedId(front, one));
  const projects = wanted && [...ids];
  const grant = { name, projects: projects ?? "all" as const, readOnly };
  const token = await (await loadTokens()).addToken(front.context, grant);
  const [, rights, reach] = rowOf({ projects, readOnly });
  const absent = [...ids].filter((id) => !storedProject(front.context.env, id));
  emit(front, { ...grant, token }, () =>
    [
      `Made a token for ${name}: ${rights}, for ${reach}.`,
      ...absent.map((id) =>
        `${id} is not here yet: check that it is the id that carryover project shows them.`
      ),
      "It is shown only this once. They set it in their environment:",
      "",
      `CARRYOVER_TOKEN=${token}`,
    ].join("\n"));
}

async function list(front: Front): Promise<void> {
  const { env } = front.context;
  const { holderOf, readTokens } = await loadTokens();
  const all = (readTokens(env) ?? []).map((token) => ({ ...token, holder: holderOf(env, token) }));
  const tokens = all.map(({ name, readOnly, created, holder }) => ({
    name,
    projects: holder.projects ?? "all",
    readOnly,
    created,
  }));
  const rows = all.map(({ holder, created }) => [...rowOf(holder), created.slice(0, 10)]);
  await emitTable(
    front,
    { tokens },
    rows,
    (table) => table || "No tokens. Make one with carryover token add NAME.",
  );
}

async function revoke(front: Front, name: string): Promise<void> {
  await (await loadTokens()).revokeToken(front.context, name);
  emit(front, { name, revoked: true }, () => `Revoked the token of ${name}.`);
}

export const registerToken: Register = (program, front) => {
  plainCommand(program, "token", "give a person a token for serve, list tokens, or revoke one")
    .addArgument(new Argument("[action]").choices(["add", "list", "revoke"]))
    .argument("[name]", "the person, who becomes the author of what the token saves")
    .option(
      "--project <path|id|remote>",
      "for add: only this project; repeatable (default: all)",
      collect,
    )
    .option("--read-only", "for add: it changes nothing")
    .addHelpText(
      "after",
      examples(
        "token add Ada --project git@example.com:team/shop.git",
        "token add ci --project shop --read-only",
        "token revoke Ada",
      ),
    )
    .action(async (action = "list", typed: string | undefined, options) => {
      if (action !== "add" && (options.project || options.readOnly)) {
        throw new Failure("USAGE", "--project and --read-only are for token add");
      }
      if (action === "list" && typed === undefined) return await list(front);
      const name = authorName(typed);
      if (!name || action === "list") {
        throw new Failure("USAGE", "Usage: carryover token add NAME | list | revoke NAME");
      }
      if (name !== typed?.normalize("NFC").trim()) {
        const most = LIMITS.authorCharacters;
        throw new Failure("USAGE", `A name is one line of at most ${most} visible characters`);
      }
      await (action === "add" ? add(front, name, options) : revoke(front, name));
    });
};
