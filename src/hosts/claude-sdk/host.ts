/** Claude Agent SDK: what carryover installs for it, and which features it supports. */
import type { Host } from "../host.ts";
import { claudeSdkHooks } from "./hooks.ts";

export const claudeSdkHost: Host = {
  ...claudeSdkHooks,
  tier: "manual",
  testedVersion: "0.3.358",
  evidence: { hooks: "wire", mcp: "wire" },
  mcp: { instructions: "yes", roots: "yes" },
  artifacts: () => [{
    channel: "hooks",
    type: "skip",
    reason:
      "SDK programs load what is installed for claude; one that sets settingSources: [] needs a snippet",
    paste: { template: "sdk-snippet" },
  }],
  manualSteps: {
    hooks:
      "Install for claude, or paste the printed snippet into a program that loads no settings.",
  },
};
