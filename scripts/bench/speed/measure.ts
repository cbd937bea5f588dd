/** Timing whole processes. Linux only: it asks the kernel for its descendants' CPU time. */
import { decode, encode } from "../../../src/system/text.ts";
import type { Scratch } from "../../build/scratch.ts";

export interface Job {
  command: string[];
  cwd?: string;
  /** Runs before each start, untimed, and gives the text for stdin. */
  prepare?(): string;
  /** Text that must be in the output. The wall time ends when it appears. */
  expect?: string;
  /** Runs after each end, untimed, and throws if the work was not done. */
  verify?(): void | Promise<void>;
}

export interface Timing {
  cpu: number;
  wall: number;
}

const CHILDREN = -1;
const ANY_CHILD = -1;
const SET_CHILD_SUBREAPER = 36;
const libc = Deno.dlopen("libc.so.6", {
  getrusage: { parameters: ["i32", "buffer"], result: "i32" },
  prctl: { parameters: ["i32", "u64"], result: "i32" },
  waitpid: { parameters: ["i32", "pointer", "i32"], result: "i32" },
}).symbols;

// The bridge does not wait for its background jobs. As orphans they come here, and so are counted.
libc.prctl(SET_CHILD_SUBREAPER, 1n);

function descendantsCpu(): number {
  while (libc.waitpid(ANY_CHILD, null, 0) > 0);
  const usage = new BigInt64Array(18);
  libc.getrusage(CHILDREN, usage);
  const [userSeconds = 0, userMicros = 0, systemSeconds = 0, systemMicros = 0] = Array.from(
    usage,
    Number,
  );
  return (userSeconds + systemSeconds) * 1000 + (userMicros + systemMicros) / 1000;
}

export async function timeOnce(
  { env, root }: Scratch,
  { command: [program = "", ...args], cwd = root, prepare, expect, verify }: Job,
): Promise<Timing> {
  const input = encode(prepare?.() ?? "");
  const [cpu, began] = [descendantsCpu(), performance.now()];
  const child = new Deno.Command(program, {
    args,
    cwd,
    env,
    clearEnv: true,
    stdin: "piped",
    stdout: "piped",
    stderr: "null",
  }).spawn();
  const writer = child.stdin.getWriter();
  const written = writer.write(input).then(() => writer.close()).catch(() => {});
  let output = "";
  let seen: number | undefined;
  for await (const chunk of child.stdout) {
    if (expect && (output += decode(chunk)).includes(expect)) seen ??= performance.now();
  }
  const { success } = await child.status;
  const wall = (seen ?? performance.now()) - began;
  if (!success || (expect && !seen)) {
    throw new Error(`${program} ${args.join(" ")} did not do its work: ${output.slice(0, 300)}`);
  }
  await written;
  const timing = { cpu: descendantsCpu() - cpu, wall };
  await verify?.();
  return timing;
}

/** One run under GNU time, which also gives the peak resident memory in MB. */
export async function withPeak(scratch: Scratch, job: Job): Promise<Timing & { peak: number }> {
  const file = `${scratch.root}/peak`;
  const timing = await timeOnce(scratch, {
    ...job,
    command: ["/usr/bin/time", "-f", "%M", "-o", file, ...job.command],
  });
  return { ...timing, peak: Number(Deno.readTextFileSync(file)) / 1024 };
}

const median = (values: number[]): number =>
  values.sort((a, b) => a - b)[values.length >> 1] ?? NaN;

export interface Measured extends Timing {
  /** The baseline's CPU time, and the job's as a multiple of it. */
  baseline: number;
  ratio: number;
}

const FEWEST_RUNS = 3;

/**
 * Medians of a job and its baseline, run turn about so that both meet the same machine. After one
 * warm-up, they run for about `seconds`.
 */
export async function compare(
  scratch: Scratch,
  job: Job,
  baseline: Job,
  seconds: number,
): Promise<Measured> {
  const pair = async (): Promise<Measured> => {
    const [ours, { cpu }] = [await timeOnce(scratch, job), await timeOnce(scratch, baseline)];
    return { ...ours, baseline: cpu, ratio: ours.cpu / cpu };
  };
  await pair();
  const pairs: Measured[] = [];
  const end = performance.now() + seconds * 1000;
  while (pairs.length < FEWEST_RUNS || performance.now() < end) pairs.push(await pair());
  const of = (key: keyof Measured): number => median(pairs.map((measured) => measured[key]));
  return { cpu: of("cpu"), wall: of("wall"), baseline: of("baseline"), ratio: of("ratio") };
}
