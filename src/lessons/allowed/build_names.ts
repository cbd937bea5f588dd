/** Recognises the scripts, targets and tasks that build, such as `build:types` or `assembleDebug`. */
import { hasSideEffectWord, oneOf, wordsOfName } from "./names.ts";

/** Verbs that make nothing but build output, whatever their object. */
const COMPILING_VERBS = oneOf(`build compile assemble bundle transpile codegen typegen precompile`);
/** Words that build only with a known object: `generate` also makes keys, data and migrations. */
const OTHER_BUILD_VERBS = oneOf(`package classes jar generate gen protos? protobuf`);
/** What a build may make, and how. */
const BUILD_NOUNS = oneOf(`
  all dev debug local fast prod production release tests? main apps? libs? packages? pkgs? deps
  dependencies workspaces? core shared common utils? ui web client server api sdk cli bin frontend
  backend components? plugins? workers? native wasm assets css styles icons js ts tsc esm cjs dts
  types? typings declarations code sources? src schemas? models? mocks? stubs? bindings parsers?
  grammar routes docs i18n locales translations messages graphql gql openapi swagger grpc prisma
  sqlc contracts java kotlin go rust python jooq avro thrift antlr jaxb xjc wsdl apollo kysely zod
  orval trpc flatbuffers lexer headers enums interfaces? queries resources config`);
/** Words that name a second action or stored state, and so are no part of a project. */
const NO_PROJECT_NOUN = oneOf(`
  and then up down start stop restart run serve preview install clean\\w* clear sync send commit tag
  release\\w+ sign\\w* submit apply fix format version migrations? seeds? db databases? data keys?
  secrets? certs? snapshots? baselines? infra\\w* cloud remote staging stage eas`);
/** The usual names of a dependency install, and of generating a database client. */
const USUAL_NAMES =
  /^(?:(?:install[-_:])?(?:deps|dependencies|requirements)(?:[-_:]install)?|vendor|db:(?:generate|codegen))$/;

const isBuildVerb = (word: string): boolean =>
  COMPILING_VERBS.test(word) || OTHER_BUILD_VERBS.test(word);

/**
 * Returns whether a script or target is named as a build, as code generation or as an install. Every
 * word must be listed, except that a compiling verb may be followed by one noun of the project's
 * own, as in `build:engine`.
 */
export function isPreparationName(name: string): boolean {
  const words = wordsOfName(name.replace(/(open)[-_]?api/i, "$1api").replace("GraphQL", "Graphql"));
  const [unlisted, ...more] = words.filter((word) => !isBuildVerb(word) && !BUILD_NOUNS.test(word));
  if (USUAL_NAMES.test(name)) return true;
  if (!unlisted) return words.some(isBuildVerb);
  return COMPILING_VERBS.test(words[0] ?? "") && more.length === 0 &&
    !hasSideEffectWord(unlisted) && !NO_PROJECT_NOUN.test(unlisted);
}
