import { commonReply } from "../shared/hooks/replies.ts";
import { addHost } from "../host.ts";

addHost({
  id: "claude-sdk",
  name: "Claude Agent SDK",
  tier: "manual",
  tested: "0.3.358",
  evidence: { hooks: "wire", mcp: "wire" },
  mcp: { instructions: "yes", roots: "yes" },
  folders: () => [],
  artifacts: () => [{
    channel: "hooks",
    type: "skip",
    reason:
      "SDK programs load what is installed for claude; one that sets settingSources: [] needs a snippet",
    paste: { template: "sdk-snippet" },
  }],
  steps: {
    hooks:
      "Install for claude, or paste the printed snippet into a program that loads no settings.",
  },
  dialect: { injects: ["session-start", "prompt"], reply: commonReply, cap: 10_000 },
});
