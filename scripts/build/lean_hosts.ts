/**
 * Host files as hooks and `search` get them: without what only installing needs, and with each host's
 * transcript reader in a file of its own. A host file in any other shape is left whole, and still works.
 */
import { type Node, type ObjectExpression, parse, type Property } from "acorn";
import * as esbuild from "esbuild";

/** Ends the name of the module that holds a host file's reader alone. */
export const READER = ".reader.ts";

const FOR_INSTALLING = [
  "tier",
  "tested",
  "evidence",
  "mcp",
  "program",
  "withPrompt",
  "nativeSession",
  "artifacts",
  "firstMatch",
  "steps",
  "gates",
  "voids",
  "extension",
  "marketplace",
];
const FOR_DOCTOR = ["example"];
/** What hooks ask of `transcripts` before they know whether there is anything to read. */
const BEFORE_READING = ["form", "locate"];

interface HostFile {
  code: string;
  /** The statement `addHost({…})`, and its argument. */
  call?: Node;
  host?: ObjectExpression;
}

async function readHostFile(path: string): Promise<HostFile> {
  const { code } = await esbuild.transform(Deno.readTextFileSync(path), { loader: "ts" });
  for (const call of parse(code, { ecmaVersion: "latest", sourceType: "module" }).body) {
    if (call.type !== "ExpressionStatement" || call.expression.type !== "CallExpression") continue;
    const { callee, arguments: [host] } = call.expression;
    const isAddHost = callee.type === "Identifier" && callee.name === "addHost";
    if (isAddHost && host?.type === "ObjectExpression") return { code, call, host };
  }
  return { code };
}

type Member = ObjectExpression["properties"][number];

function nameOf(member: Member): string {
  return member.type === "Property" && member.key.type === "Identifier" ? member.key.name : "";
}

function objectIn(member: Member): ObjectExpression | undefined {
  const isObject = member.type === "Property" && member.value.type === "ObjectExpression";
  return isObject ? member.value as ObjectExpression : undefined;
}

function withCall({ code, call }: HostFile, replacement: string): string {
  return call ? code.slice(0, call.start) + replacement + code.slice(call.end) : code;
}

function leanHost(file: HostFile, readerPath: string): string {
  const text = ({ start, end }: Node): string => file.code.slice(start, end);
  const only = (object: ObjectExpression, keeps: (name: string) => boolean): string =>
    `{${object.properties.filter((member) => keeps(nameOf(member))).map(text).join()}}`;
  const members = file.host?.properties.flatMap((member) => {
    const name = nameOf(member);
    const object = objectIn(member);
    if (FOR_INSTALLING.includes(name)) return [];
    if (object && name === "dialect") {
      return `dialect: ${only(object, (key) => !FOR_DOCTOR.includes(key))}`;
    }
    if (!object || name !== "transcripts") return text(member);
    return [
      `transcripts: ${only(object, (key) => !key || BEFORE_READING.includes(key))}`,
      `loadTranscripts: () => import(${JSON.stringify(readerPath)})`,
    ];
  });
  return withCall(file, `addHost({${members?.join()}});`);
}

function readerOf(file: HostFile): string {
  const member = file.host?.properties.find((member) => nameOf(member) === "transcripts");
  const { start, end } = (member as Property).value;
  return withCall(file, `export default ${file.code.slice(start, end)};`);
}

export const leanHosts: esbuild.Plugin = {
  name: "lean-hosts",
  setup(build): void {
    build.onResolve({ filter: /\.reader\.ts$/ }, ({ path }) => ({ path }));
    build.onLoad({ filter: /hosts[/\\][^/\\]+[/\\]host(?:\.reader)?\.ts$/ }, async ({ path }) => {
      const contents = path.endsWith(READER)
        ? readerOf(await readHostFile(path.replace(READER, ".ts")))
        : leanHost(await readHostFile(path), path.replace(/\.ts$/, READER));
      return { contents, loader: "js" };
    });
  },
};
