/** The platforms that a release is built for. */

export interface Target {
  /** The platform's name in an archive's file name. */
  name: string;
  /** The `--target` for `deno compile`, or `compat`. */
  triple: string;
  os: "linux" | "macos" | "windows";
  cpu: "intel" | "arm";
}

/**
 * The compat build comes last, because the first target that matches an OS and CPU is preferred.
 */
export const TARGETS: readonly Target[] = [
  { name: "linux-x64", triple: "x86_64-unknown-linux-gnu", os: "linux", cpu: "intel" },
  { name: "linux-arm64", triple: "aarch64-unknown-linux-gnu", os: "linux", cpu: "arm" },
  { name: "macos-x64", triple: "x86_64-apple-darwin", os: "macos", cpu: "intel" },
  { name: "macos-arm64", triple: "aarch64-apple-darwin", os: "macos", cpu: "arm" },
  { name: "windows-x64", triple: "x86_64-pc-windows-msvc", os: "windows", cpu: "intel" },
  { name: "linux-x64-compat", triple: "compat", os: "linux", cpu: "intel" },
];
