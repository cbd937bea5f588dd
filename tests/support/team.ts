/** Machines that share the project `shop`, and the lines between them. */
import { dirname } from "pathe";
import { syncAll } from "../../src/operations/sync_all.ts";
import { syncVault } from "../../src/sync/git/sync.ts";
import { inProcess } from "./in_process.ts";
import { pause, read, write } from "./world.ts";

export const SHOP = "git@example.com:team/shop.git";

export async function emptyRemote(world, name = "memory.git", ...flags) {
  await world.git(world.root, "init", "-q", "--bare", "-b", "main", ...flags, name);
  return `${world.root}/${name}`;
}

/** A clone of a project, whose memory is driven in this process. */
export async function teammate(world, name = "shop") {
  const cwd = await world.repo(name, SHOP.replace("shop", name));
  const memory = inProcess(world, { cwd });
  const { project } = await memory.open();
  const folder = `${world.store}/vault/projects/${project.id}`;
  const context = async () => (await memory.open()).context;
  return {
    ...memory,
    world,
    project,
    folder,
    /** The whole vault. */
    sync: async (remote, more) =>
      await syncVault(await context(), { remote, confirm: () => true, ...more }),
    /** This project alone. */
    share: async (remote, more) =>
      await syncVault(await context(), { remote, project, projects: [project.id], ...more }),
    syncAll: async (more) =>
      await syncAll(await context(), { currentProjects: [project], ...more }),
    bodies: () => bodiesIn(world),
    /** Writes a record's file as a person would. */
    type: (name, content) => write(`${folder}/records/${name}.md`, content),
  };
}

/** The last line of every record in a vault. */
export const bodiesIn = (world) =>
  world.files(/\/records\/.*\.md$/).map((path) => read(path).trim().split("\n").at(-1)).sort();

export const recordText = (title, body, more = "") =>
  `---\ntitle: ${title}\n${more}created: 2026-01-01T00:00:00.000Z\nupdated: 2026-01-01T00:00:00.000Z\n---\n\n${body}\n`;

/** A proxy before a server. `delay` gives the milliseconds for which it holds a reply back. */
export function slowLine({ url }, delay) {
  const proxy = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const sent = request.body ? await request.text() : undefined;
    const reply = await fetch(url + new URL(request.url).pathname, {
      method: request.method,
      headers: {
        "content-type": "application/json",
        authorization: request.headers.get("authorization"),
      },
      body: sent,
    });
    const bytes = await reply.bytes();
    await pause(delay(sent ?? "", bytes));
    return new Response(bytes, { status: reply.status });
  });
  return {
    url: `http://127.0.0.1:${proxy.addr.port}`,
    [Symbol.asyncDispose]: () => proxy.shutdown(),
  };
}

/** Every file name and file in all that a remote's or bundle's branch reaches. */
export async function historyOf(world, place) {
  const clone = `${world.root}/clone-${crypto.randomUUID()}`;
  await world.git(world.root, "clone", "-q", "--bare", "--no-local", place, clone);
  return await world.git(clone, "log", "-p", "-m", "--text", "main");
}

/** All that a machine keeps, with the names of its files and the objects of its git repositories. */
export async function everythingOn(world) {
  const parts = [world.stored(), ...world.files(/./, ".")];
  for (const head of world.files(/\/HEAD$/, ".").filter((path) => !path.includes("/logs/"))) {
    const gitDir = `--git-dir=${dirname(head)}`;
    parts.push(await world.git(world.root, gitDir, "cat-file", "--batch-all-objects", "--batch"));
  }
  return parts.join("\n");
}
