/** Judges the names of scripts, targets and tasks, such as `build:types` or `assembleDebug`. */

/** Makes a pattern that matches a whole text, from alternatives that are separated by spaces. */
export const oneOf = (alternatives: string): RegExp =>
  new RegExp(`^(?:${alternatives.trim().split(/\s+/).join("|")})$`);

/** Splits a name into its words: `db:generateTypes` gives `db`, `generate` and `types`. */
export const wordsOfName = (name: string): string[] =>
  name.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase().match(/[a-z\d]+/g) ?? [];

/**
 * Words by which a check's name or flag admits to doing more, or less, than checking. A project may
 * call its checks anything, so the harmless words cannot be listed.
 */
const SIDE_EFFECT_WORDS = oneOf(`
  deploy\\w* publish\\w* push upload ship promote bump destroy drop delete remove rm
  reset wipe nuke purge prune flush truncate fresh seed migrate downgrade rollback uninstall kill
  updates? updatesnapshots? upgrade accept approve bless record regen\\w* overwrite rewrite rebaseline skip\\w*
  bypass disable\\w* insecure unsafe force watch live`);

export const hasSideEffectWord = (name: string): boolean =>
  wordsOfName(name).some((word) => SIDE_EFFECT_WORDS.test(word));
