export interface Target {
  /** As it stands in an archive's name. */
  name: string;
  triple: string;
  os: "linux" | "macos" | "windows";
  cpu: "intel" | "arm";
}

/** The compat build comes last: a formula prefers the first that fits. */
export const TARGETS: readonly Target[] = [
  { name: "linux-x64", triple: "x86_64-unknown-linux-gnu", os: "linux", cpu: "intel" },
  { name: "linux-arm64", triple: "aarch64-unknown-linux-gnu", os: "linux", cpu: "arm" },
  { name: "macos-x64", triple: "x86_64-apple-darwin", os: "macos", cpu: "intel" },
  { name: "macos-arm64", triple: "aarch64-apple-darwin", os: "macos", cpu: "arm" },
  { name: "windows-x64", triple: "x86_64-pc-windows-msvc", os: "windows", cpu: "intel" },
  { name: "linux-x64-compat", triple: "compat", os: "linux", cpu: "intel" },
];
