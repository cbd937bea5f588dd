/** Judges the names of scripts, targets and tasks, such as `build:types` or `assembleDebug`. */

/** Makes a pattern that matches a whole text, from alternatives that are separated by spaces. */
export const oneOf = (alternatives: string): RegExp =>
  new RegExp(`^(?:${alternatives.trim().split(/\s+/).join("|")})$`);

/** Splits a name into its words: `db:generateTypes` gives `db`, `generate` and `types`. */
export const wordsOfName = (name: string): string[] =>
  name.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase().match(/[a-z\d]+/g) ?? [];

const BUILD_VERBS = oneOf(`
  build compile assemble bundle transpile package classes jar generate gen codegen typegen protos?
  protobuf precompile`);
/** What a build may make, and how. A name with any other word is not known to be only a build. */
const BUILD_NOUNS = oneOf(`
  all dev debug local fast prod production release tests? main apps? libs? packages? pkgs? deps
  dependencies workspaces? core shared common utils? ui web client server api sdk cli bin frontend
  backend components? plugins? workers? native wasm assets css styles icons js ts tsc esm cjs dts
  types? typings declarations code sources? src schemas? models? mocks? stubs? bindings parsers?
  grammar routes docs i18n locales translations messages graphql gql openapi swagger grpc prisma
  sqlc contracts java kotlin go rust python`);
/** The usual names of a dependency install, and of generating a database client. */
const USUAL_NAMES =
  /^(?:(?:install[-_:])?(?:deps|dependencies|requirements)(?:[-_:]install)?|vendor|db:(?:generate|codegen))$/;

/** Returns whether a script or target is named as a build, as code generation or as an install. */
export function isPreparationName(name: string): boolean {
  const words = wordsOfName(name);
  return USUAL_NAMES.test(name) || (words.some((word) => BUILD_VERBS.test(word)) &&
    words.every((word) => BUILD_VERBS.test(word) || BUILD_NOUNS.test(word)));
}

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
