/**
 * Earlier releases took a jj workspace without `.git` for a plain folder. The workspace, and each
 * subfolder in which an agent was started, got a project that was named after its path. This file
 * finds those projects, so that their memory joins the repository's.
 */
import type { Context } from "../home/context.ts";
import { type Checkout, findCheckout } from "../projects/checkout.ts";
import {
  birthTimeOf,
  type CheckoutNote,
  checkoutNotePath,
  readCheckoutNote,
} from "../projects/checkout_note.ts";
import { allCheckoutNotes } from "../projects/known_checkouts.ts";
import { pathIds } from "../projects/orphaned_projects.ts";
import { isPathOnly, storedProject } from "../projects/projects.ts";
import { isPlainFolderNote } from "./checkout_notes.ts";

/** The ids that the folders in the repository's jj workspaces had as plain folders. */
function plainFolderIds({ env }: Context, { top, folder = "", commonDir }: Checkout): string[] {
  // A note of 0.1.0 does not name its folder, so only the folders at hand can be looked up.
  const notesAtHand = [top, ...folder ? [`${top}/${folder}`] : []].flatMap((path) => {
    const note = readCheckoutNote(checkoutNotePath(env, path));
    return note && !note.main ? { ...note, main: path } : [];
  });
  return [...notesAtHand, ...allCheckoutNotes(env)].filter(isPlainFolderNote)
    .filter(({ main, born }) => {
      // A different creation time shows that an unrelated folder once had this path.
      const workspace = main && (!born || born === birthTimeOf(main)) && findCheckout(env, main);
      return workspace && workspace.jjRepo && workspace.commonDir === commonDir;
    }).map(({ id }) => id);
}

/**
 * Returns the repository's note with the former projects added. Call it when a jj workspace is
 * first recognised, before its old note is replaced. A project that only shares the workspace's
 * path is listed in `apart`, for a warning.
 */
export function withPlainFolderProjects(
  context: Context,
  checkout: Checkout,
  note: CheckoutNote,
): CheckoutNote {
  const { env, config } = context;
  const formerIds = plainFolderIds(context, checkout).filter((id) => id !== note.id);
  const earlier = [...new Set([...note.earlier ?? [], ...formerIds])];
  const doubtfulIds = pathIds(context, { ...checkout, main: checkout.top }).filter((id) => {
    const stored = storedProject(env, id);
    return stored && isPathOnly(stored) && ![note.id, ...earlier].includes(id);
  });
  const since = env.now();
  return {
    ...note,
    earlier,
    apart: doubtfulIds.length > 0
      ? { ids: [...new Set([...note.apart?.ids ?? [], ...doubtfulIds])], since }
      : note.apart,
    leftOnServer: config.mode === "remote" && formerIds.length > 0
      ? { ids: [...new Set([...note.leftOnServer?.ids ?? [], ...formerIds])], since }
      : note.leftOnServer,
  };
}
