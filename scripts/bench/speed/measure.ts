/** Times whole processes. Linux only: it uses libc to get the CPU time of all descendants. */
import { decode, encode } from "../../../src/system/text.ts";
import type { Scratch } from "../../build/scratch.ts";

/** A command to time. */
export interface Job {
  command: string[];
  cwd?: string;
  /** Runs before each run, untimed, and returns the text for stdin. */
  prepare?(): string;
  /** Text that must appear in the output. The wall time is measured until the text appears. */
  expectedOutput?: string;
  /** Runs after each run, untimed, and throws if the command did not do its work. */
  verify?(output: string): void | Promise<void>;
}

export interface Timing {
  cpuMs: number;
  wallMs: number;
}

const RUSAGE_CHILDREN = -1;
const ANY_CHILD = -1;
const SET_CHILD_SUBREAPER = 36;
const libc = Deno.dlopen("libc.so.6", {
  getrusage: { parameters: ["i32", "buffer"], result: "i32" },
  prctl: { parameters: ["i32", "u64"], result: "i32" },
  waitpid: { parameters: ["i32", "pointer", "i32"], result: "i32" },
}).symbols;

// The bridge (the hook shell script) does not wait for its background jobs. As a subreaper, this
// process adopts those orphans, so their CPU time is counted.
libc.prctl(SET_CHILD_SUBREAPER, 1n);

/** Waits for all child processes, and returns the total CPU time of ended descendants so far. */
function descendantsCpuMs(): number {
  while (libc.waitpid(ANY_CHILD, null, 0) > 0);
  const usage = new BigInt64Array(18);
  libc.getrusage(RUSAGE_CHILDREN, usage);
  const [userSeconds = 0, userMicros = 0, systemSeconds = 0, systemMicros = 0] = Array.from(
    usage,
    Number,
  );
  return (userSeconds + systemSeconds) * 1000 + (userMicros + systemMicros) / 1000;
}

export async function timeOnce(
  { env, root }: Scratch,
  { command: [program = "", ...args], cwd = root, prepare, expectedOutput, verify }: Job,
): Promise<Timing> {
  const input = encode(prepare?.() ?? "");
  const [cpuBeforeMs, startMs] = [descendantsCpuMs(), performance.now()];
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
  let outputSeenMs: number | undefined;
  for await (const chunk of child.stdout) {
    output += decode(chunk);
    if (expectedOutput && output.includes(expectedOutput)) outputSeenMs ??= performance.now();
  }
  const { success } = await child.status;
  const wallMs = (outputSeenMs ?? performance.now()) - startMs;
  if (!success || (expectedOutput && !outputSeenMs)) {
    throw new Error(`${program} ${args.join(" ")} did not do its work: ${output.slice(0, 300)}`);
  }
  await written;
  const timing = { cpuMs: descendantsCpuMs() - cpuBeforeMs, wallMs };
  await verify?.(output);
  return timing;
}

/** Times one run under GNU time, which also reports the peak resident memory. */
export async function timeWithPeakMemory(
  scratch: Scratch,
  job: Job,
): Promise<Timing & { peakMb: number }> {
  const file = `${scratch.root}/peak`;
  const timing = await timeOnce(scratch, {
    ...job,
    command: ["/usr/bin/time", "-f", "%M", "-o", file, ...job.command],
  });
  return { ...timing, peakMb: Number(Deno.readTextFileSync(file)) / 1024 };
}

const median = (values: number[]): number =>
  values.sort((a, b) => a - b)[values.length >> 1] ?? NaN;

export interface Comparison extends Timing {
  /** The baseline's CPU time. */
  baselineCpuMs: number;
  /** The job's CPU time divided by the baseline's. */
  ratio: number;
}

const MIN_RUNS = 3;

/**
 * Returns median timings for a job and its baseline. The two run alternately, so that both see the
 * same machine load. After one warm-up, they run for about `seconds`.
 */
export async function compareWithBaseline(
  scratch: Scratch,
  job: Job,
  baseline: Job,
  seconds: number,
): Promise<Comparison> {
  const timePair = async (): Promise<Comparison> => {
    const [jobTiming, { cpuMs }] = [
      await timeOnce(scratch, job),
      await timeOnce(scratch, baseline),
    ];
    return { ...jobTiming, baselineCpuMs: cpuMs, ratio: jobTiming.cpuMs / cpuMs };
  };
  await timePair();
  const pairs: Comparison[] = [];
  const end = performance.now() + seconds * 1000;
  while (pairs.length < MIN_RUNS || performance.now() < end) pairs.push(await timePair());
  const medianOf = (key: keyof Comparison): number =>
    median(pairs.map((measured) => measured[key]));
  return {
    cpuMs: medianOf("cpuMs"),
    wallMs: medianOf("wallMs"),
    baselineCpuMs: medianOf("baselineCpuMs"),
    ratio: medianOf("ratio"),
  };
}
