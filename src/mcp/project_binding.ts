/**
 * Binds an MCP tool call to a project, that is, decides which project the call is about. If that is
 * ambiguous, the call fails with a list of candidates and no project is guessed.
 */
import { canAccessOwner, type Context } from "../home/context.ts";
import { isProjectId } from "../home/layout.ts";
import { checkMayAccess } from "../operations/permission.ts";
import { isCheckoutTop } from "../projects/checkout.ts";
import {
  projectAt,
  projectForIdentity,
  projectNamed,
  requireProject,
} from "../projects/identify.ts";
import { identityOfRemote, listProjects, type Project } from "../projects/projects.ts";
import { parseTypedRemote } from "../projects/remotes.ts";
import { pathFromUri } from "../system/environment.ts";
import { attempt, Failure } from "../system/errors.ts";
import { listFolder } from "../system/files.ts";

export interface ProjectBinding {
  project: Project;
  /** How the project was found. It completes the sentence "Bound to project X by …". */
  source: string;
}

const MAX_CHOICES = 20;
const BY_ARGUMENT = "the project argument";

/** Lists the git repositories among the folder's children, and `depth` levels below those. */
function repositoriesIn(folder: string, depth = 1): string[] {
  return (attempt(() => listFolder(folder)) ?? []).slice(0, 200)
    .filter(({ name, isDirectory }) => isDirectory && name[0] !== "." && name !== "node_modules")
    .map(({ name }) => `${folder}/${name}`)
    .flatMap((path) =>
      isCheckoutTop(path) ? [path] : depth > 0 ? repositoriesIn(path, depth - 1) : []
    );
}

/** Returns the error for a call without a clear project, with folders and ids to choose from. */
function ambiguousProjectError(context: Context, reason: string, folders: string[] = []): Failure {
  const ids = listProjects(context.env).map(({ id }) => id).filter((id) =>
    canAccessOwner(context, id)
  );
  const choices = [...folders, ...ids].slice(0, MAX_CHOICES);
  const list = choices.length > 0 ? ` Choices: ${choices.join(", ")}` : "";
  return new Failure(
    "NO_PROJECT",
    `${reason}. Nothing was written: call again with the project argument.${list}`,
  );
}

/**
 * Binds to the one project that these folders belong to, or throws. A folder that is not a
 * repository and contains several repositories does not count as a project.
 */
async function bindFolders(
  context: Context,
  folders: string[],
  source: string,
): Promise<ProjectBinding> {
  const projects = new Map<string, Project>();
  const choices: string[] = [];
  for (const folder of folders) {
    const project = await projectAt(context, folder);
    const nestedRepositories = project?.checkout?.commonDir ? [] : repositoriesIn(folder);
    if (project && nestedRepositories.length < 2) projects.set(project.id, project);
    choices.push(...project && nestedRepositories.length < 2 ? [folder] : nestedRepositories);
  }
  const [project, ...others] = projects.values();
  if (project && others.length === 0) return { project, source };
  throw ambiguousProjectError(
    context,
    `${source} (${folders.join(", ")}) does not name one project`.replace(/^t/, "T"),
    choices,
  );
}

/**
 * Binds a call to the stdio server: by the `project` argument, else by the client's roots, else by
 * the working directory. `isCwdUnreliable` is set for a host that may start the server in another
 * project's folder.
 */
export async function bindForStdio(
  context: Context,
  { projectArgument, roots, isCwdUnreliable }: {
    projectArgument?: string;
    roots: string[];
    isCwdUnreliable?: boolean;
  },
): Promise<ProjectBinding> {
  if (projectArgument) {
    return { project: await requireProject(context, projectArgument), source: BY_ARGUMENT };
  }
  const folders = roots.filter((uri) => uri.startsWith("file:")).map(pathFromUri);
  if (folders.length > 0) return await bindFolders(context, folders, "the client's roots");
  if (isCwdUnreliable) {
    throw ambiguousProjectError(
      context,
      "This host may start the server in another project's folder",
    );
  }
  return await bindFolders(context, [context.env.cwd], "the working directory");
}

/** Binds a call to the HTTP server, by a project's id, name or remote. It never opens a path. */
export function bindForHttp(context: Context, projectArgument: string | undefined): ProjectBinding {
  if (!projectArgument) throw ambiguousProjectError(context, "A server cannot see your folder");
  const remote = parseTypedRemote(projectArgument);
  const identity = remote
    ? identityOfRemote(remote)
    : isProjectId(projectArgument) && { id: projectArgument, name: projectArgument };
  const project = projectNamed(context, projectArgument) ??
    (identity && projectForIdentity(context, identity));
  if (!project) {
    throw ambiguousProjectError(
      context,
      "A server takes a project's id or its git remote, never a path",
    );
  }
  checkMayAccess(context, project.id);
  return { project, source: BY_ARGUMENT };
}
