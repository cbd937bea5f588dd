/** The `token` command: adds, lists and revokes the access tokens of this machine's server. */
import { cleanAuthorName } from "../projects/author.ts";
import { projectForIdentity, requireProject } from "../projects/identify.ts";
import { identityOfRemote, storedProject, storeProject } from "../projects/projects.ts";
import { parseTypedRemote } from "../projects/remotes.ts";
import type { Visitor } from "../home/context.ts";
import { codeOf, Failure } from "../system/errors.ts";
import { LIMITS } from "../system/limits.ts";
import {
  actionArgument,
  addCommand,
  type Cli,
  collectValues,
  examplesHelp,
  printResult,
  printTable,
  type RegisterCommands,
} from "./command_support.ts";

const loadTokens = () => import("../server/tokens.ts");

/** Returns the table cells for a token's holder: name, rights and projects. */
const holderCells = ({ author, projects, readOnly }: Visitor): string[] => [
  author ?? "",
  readOnly ? "read-only" : "read and write",
  projects?.join(", ") ?? "every project, and the global records",
];

/**
 * Returns the id of the project that `--project` names. A project that is named by its id or its
 * remote need not exist on this machine yet.
 */
async function resolveProjectId({ context }: Cli, requested: string): Promise<string> {
  if (requested.trim() === "") throw new Failure("USAGE", "--project must not be empty");
  const project = await requireProject(context, requested).catch((error) => {
    const remote = parseTypedRemote(requested);
    if (codeOf(error) !== "NO_PROJECT") throw error;
    if (remote) return projectForIdentity(context, identityOfRemote(remote));
    // The form of a project id, such as "shop-0123456789".
    if (!/^[a-z0-9][a-z0-9-]{0,40}-[0-9a-f]{10}$/.test(requested)) throw error;
    return undefined;
  });
  if (project) await storeProject(context, project);
  return project?.id ?? requested;
}

async function runAdd(
  cli: Cli,
  name: string,
  { project: requested, readOnly = false }: { project?: string[]; readOnly?: boolean },
): Promise<void> {
  const ids = new Set<string>();
  for (const reference of requested ?? []) ids.add(await resolveProjectId(cli, reference));
  const projects = requested && [...ids];
  const grant = { name, projects: projects ?? "all" as const, readOnly };
  const token = await (await loadTokens()).addToken(cli.context, grant);
  const [, rights, projectsText] = holderCells({ projects, readOnly });
  const unknownIds = [...ids].filter((id) => !storedProject(cli.context.env, id));
  printResult(cli, { ...grant, token }, () =>
    [
      `Made a token for ${name}: ${rights}, for ${projectsText}.`,
      ...unknownIds.map((id) =>
        `${id} is not here yet: check that it is the id that carryover project shows them.`
      ),
      "It is shown only this once. They set it in their environment:",
      "",
      `CARRYOVER_TOKEN=${token}`,
    ].join("\n"));
}

async function runList(cli: Cli): Promise<void> {
  const { env } = cli.context;
  const { visitorForToken, readTokens } = await loadTokens();
  const tokensWithHolders = (readTokens(env) ?? []).map((token) => ({
    ...token,
    holder: visitorForToken(env, token),
  }));
  const tokens = tokensWithHolders.map(({ name, readOnly, created, holder }) => ({
    name,
    projects: holder.projects ?? "all",
    readOnly,
    created,
  }));
  const rows = tokensWithHolders.map((
    { holder, created },
  ) => [...holderCells(holder), created.slice(0, 10)]);
  await printTable(
    cli,
    { tokens },
    rows,
    (table) => table || "No tokens. Make one with carryover token add NAME.",
  );
}

async function runRevoke(cli: Cli, name: string): Promise<void> {
  await (await loadTokens()).revokeToken(cli.context, name);
  printResult(cli, { name, revoked: true }, () => `Revoked the token of ${name}.`);
}

export const registerToken: RegisterCommands = (program, cli) => {
  addCommand(program, "token", "add, list or revoke the access tokens of your server")
    .addArgument(actionArgument("list", "add", "revoke"))
    .argument("[name]", "the person, who becomes the author of what the token saves")
    .option(
      "--project <path|id|remote>",
      "with add, allow only this project; repeatable (default: every project)",
      collectValues,
    )
    .option("--read-only", "with add, allow reading but no changes")
    .addHelpText(
      "after",
      examplesHelp(
        "token add Ada --project git@example.com:team/shop.git",
        "token add ci --project shop --read-only",
        "token revoke Ada",
      ),
    )
    .action(async (action = "list", rawName: string | undefined, options) => {
      if (action !== "add" && (options.project || options.readOnly)) {
        throw new Failure("USAGE", "--project and --read-only are for token add");
      }
      if (action === "list" && rawName === undefined) return await runList(cli);
      const name = cleanAuthorName(rawName);
      if (!name || action === "list") {
        throw new Failure("USAGE", "Usage: carryover token add NAME | list | revoke NAME");
      }
      if (name !== rawName?.normalize("NFC").trim()) {
        const maxLength = LIMITS.authorCharacters;
        throw new Failure("USAGE", `A name is one line of at most ${maxLength} visible characters`);
      }
      await (action === "add" ? runAdd(cli, name, options) : runRevoke(cli, name));
    });
};
