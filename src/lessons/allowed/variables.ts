/** Lists the environment variables that a lesson may set, and the values that they may have. */
import { hasSideEffectWord, oneOf, wordsOfName } from "./names.ts";

const PLAIN_VALUE = /^[\w.,:=+-]*$/;
const PATHS = /^[\w./~${}:;@+ \\-]*$/;
const LOCAL_HOST = /localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0|host\.docker\.internal/.source;
/** A host, URL or file on this machine, with no password and no host in its query. */
const LOCAL_ADDRESS = new RegExp(
  `^(?:(?:[\\w+:]+://(?:\\w+@)?)?(?:${LOCAL_HOST})(?::\\d+)?(?:/[\\w./-]*)?(?:\\?sslmode=\\w+)?|` +
    `(?:sqlite\\w*|file|unix):[\\w./:-]+|\\w+:///\\w+|:memory:)$`,
);
/** Options of a runtime or a compiler that set memory, module loading, paths or stricter checks. */
const TUNING_OPTION = oneOf(`
  --max[-_](?:old|semi)[-_]space[-_]size=\\d+ --(?:no-)?experimental-[\\w-]+ --openssl-legacy-provider
  --no-(?:warnings|deprecation) --enable-source-maps --conditions=\\w+ --dns-result-order=\\w+
  -X(?:m[sx]|ss)\\w+ -XX:Max\\w+=\\w+ -Dfile.encoding=\\S+ -[IL]\\S+ -l\\w+ -O\\w? -g -j\\d* -std=\\S+
  -fPIC -W(?:all|extra|error|0) -D -?D?warnings -mod=\\w+ -tags=[\\w,]+ -buildvcs=false -count=1`);

/** Pairs of a name and its values. */
const ALLOWED: [name: RegExp, value: { test(value: string): boolean }][] = [
  [
    oneOf(`
      CI TZ LANG LANGUAGE LC_\\w+ TERM COLUMNS DISPLAY HEADLESS (?:NO|FORCE)_COLOR DEBUG VERBOSE
      \\w*LOG(?:_LEVEL)? NODE_NO_WARNINGS PYTHON(?:UNBUFFERED|DONTWRITEBYTECODE|UTF8|IOENCODING|HASHSEED)
      MPLBACKEND QT_QPA_PLATFORM DJANGO_SETTINGS_MODULE UV_(?:PYTHON|LINK_MODE|OFFLINE) TOXENV
      CGO_ENABLED GO(?:OS|ARCH|WORK|111MODULE|TOOLCHAIN|EXPERIMENT|MAXPROCS|MEMLIMIT)
      RUST_(?:BACKTRACE|MIN_STACK) RUSTUP_TOOLCHAIN CARGO_(?:INCREMENTAL|TERM_COLOR|NET_OFFLINE)
      SQLX_OFFLINE XDEBUG_MODE DOTNET_(?:NOLOGO|ROLL_FORWARD|SYSTEM_GLOBALIZATION_INVARIANT)
      DOCKER_BUILDKIT (?:PYENV|RBENV|NODENV|ASDF_\\w+)_VERSION \\w*TELEMETRY\\w* TESTING TEST
      (?:RUN_|TEST_)?(?:INTEGRATION|E2E)(?:_TESTS?)?`),
    PLAIN_VALUE,
  ],
  [
    oneOf(`
      \\w*PATH \\w+_(?:HOME|DIR|ROOT) HOME TMPDIR GOROOT \\w*CACHE VIRTUAL_ENV UV_PROJECT_ENVIRONMENT
      BUNDLE_GEMFILE TS_NODE_PROJECT SDKROOT CC CXX PYTHON`),
    PATHS,
  ],
  [oneOf(`(?:\\w+_)?(?:URL|URI|DSN) \\w*HOST`), LOCAL_ADDRESS],
  [
    oneOf(`\\w*(?:PORT|TIMEOUT(?:_MS)?|THREADS|WORKERS|JOBS|CONCURRENCY|MEMORY_LIMIT)`),
    /^-?\d+\w?$/,
  ],
  [
    oneOf(
      `NODE_OPTIONS \\w+_OPTS _?JAVA(?:_TOOL)?_OPTIONS RUBYOPT (?:C|CXX|CPP|LD|GO|RUST|MAKE)FLAGS`,
    ),
    { test: (value) => value.split(" ").every((option) => TUNING_OPTION.test(option)) },
  ],
  // Any variable may select a test or development environment.
  [/^\w+$/, /^(?:(?:\w+[._-])?test(?:ing)?(?:[._-]\w+)?|dev|development|local|ci|sqlite3?)$/i],
];

/** Words in the name of a variable that may switch a check, a hook or TLS off, or hold a secret. */
const GUARD_WORDS = oneOf(`
  husky lefthook overcommit hooks? git no ignore allow verify reject strict checks? lint tls ssl
  \\w*httpsverify \\w*sumdb \\w*sumcheck \\w*insecure break snapshots? golden insta preload \\w*proxy
  clear clean\\w* erase recreate without omit exclude suppress off lenient registry index token secret password key aws kube\\w* \\w*opts \\w*options? \\w*flags`);
/** The variables of languages and tools. Only those that are listed above are known to be safe. */
const TOOL_VARIABLE =
  /^(?:(?:NPM|PNPM|YARN|BUN|NODE|DENO|JEST|VITEST|PIP|UV|POETRY|CONDA|TOX|CARGO|BUNDLE|GEM|MAVEN|GRADLE|DOTNET|COMPOSER|DOCKER|COMPOSE|TF|LD|DYLD|BASH|SSH|VCR)_|PYTHON|PYTEST|RUBY|RUST|PERL|PG|GO[A-Z]*$|SHELL$)/;
/** Words in the name of a variable that picks another system or account, or only some tests. */
const SELECTING_WORDS = oneOf(`
  \\w*(?:url|uri|dsn|host) hostname server endpoint addr\\w* domain remote env\\w* target profile
  context cluster namespace region bucket project account tenant user\\w* pass\\w* auth \\w*database db
  only filter grep match pattern specs? tests suites? tags? shard args`);
/** A word or a file of the project. A number or a host name is neither. */
const SETTING_VALUE =
  /^(?:[a-z][\w-]*|(?:\.\/)?(?:[\w-]+\/)*[\w-]+(?:(?:\.[\w-]+)*\.(?:toml|ya?ml|json|ini|cfg|conf|xml|properties|[cm]?[jt]s|py)|\/[\w-]*))$/i;
/** Values that switch something on or off, or that ask for the real thing. */
const SWITCH_VALUES = oneOf(`
  true false yes y n on none null never always all auto new warn loose remote real cloud qa uat`);
const SHARED_ENVIRONMENT = /(?<![a-z])(?:prod(?:uction)?|prd|staging|stage|live)(?![a-z])/i;

export const namesSharedEnvironment = (text: string): boolean => SHARED_ENVIRONMENT.test(text);

function partsOf(assignment: string): [name: string, value: string] {
  const [, name = "", value = ""] = /^(\w+)=(.*)$/s.exec(assignment) ?? [];
  return [name, value.replace(/["']/g, "")];
}

const isGuardName = (name: string): boolean =>
  !/^(?:(?:NO|FORCE)_COLOR|NODE_NO_WARNINGS|\w*TELEMETRY\w*|\w*LOG_LEVEL|NODE_OPTIONS|_?JAVA\w+|\w+_OPTS|\w+FLAGS|OPENSSL_\w+)$/
    .test(name) &&
  (hasSideEffectWord(name) || wordsOfName(name).some((word) => GUARD_WORDS.test(word)));

/** Returns whether this `NAME=value` is listed, and so may be in any command of a repair. */
export function isListedVariable(assignment: string): boolean {
  const [name, value] = partsOf(assignment);
  return !isGuardName(name) && !SHARED_ENVIRONMENT.test(value) &&
    ALLOWED.some(([names, values]) => names.test(name) && values.test(value));
}

/**
 * Returns whether a build may have this `NAME=value`. `NODE_ENV=production` optimises a build, but
 * makes an install remove development packages, and gives tests the production settings.
 */
export const isBuildVariable = (assignment: string): boolean =>
  partsOf(assignment).join("=") === "NODE_ENV=production" || isListedVariable(assignment);

/**
 * Returns whether this `NAME=value` is a project's own choice of a mode or a file, such as
 * `API_MODE=mock`. A switch such as `QUICK=1` is not, because nothing says what it turns off,
 * unless its name asks for test doubles.
 */
export function isOwnChoice(assignment: string): boolean {
  const [name, value] = partsOf(assignment);
  const nameWords = wordsOfName(name);
  const isChoice = SETTING_VALUE.test(value) && !SWITCH_VALUES.test(value.toLowerCase()) &&
    !isGuardName(value);
  const asksForDoubles = /^(?:1|true)$/.test(value) &&
    nameWords.some((word) => /^(?:mock|fake|stub)s?$/.test(word));
  return (isChoice || asksForDoubles) && isOrdinaryVariable(assignment) &&
    !TOOL_VARIABLE.test(name.toUpperCase()) && nameWords.length > 1 &&
    !nameWords.some((word) => SELECTING_WORDS.test(word)) && !/^TEST_(?:FILE|NAME|CASE)/.test(name);
}

/**
 * Returns whether a command that is shown may have this `NAME=value`. Besides the listed variables,
 * that is a project's own setting with a plain word or a relative path as its value.
 */
export function isOrdinaryVariable(assignment: string): boolean {
  const [name, value] = partsOf(assignment);
  const isOwnSetting = name !== "" && !isGuardName(name) && !hasSideEffectWord(value) &&
    !/(?:URL|URI|DSN|HOST|SERVER|ENDPOINT|OPTS|OPTIONS|FLAGS)$/.test(name) &&
    /^(?!-)[\w.,/-]*$/.test(value) && !SHARED_ENVIRONMENT.test(`${name} ${value}`);
  return isOwnSetting || isBuildVariable(assignment);
}

/** Returns whether a word has a URL of another machine. */
export function hasRemoteUrl(word: string): boolean {
  const url = /[a-z][\w+]*:\/\/.*|\bgit@.*/i.exec(word)?.[0];
  return !!url && !LOCAL_ADDRESS.test(url);
}
