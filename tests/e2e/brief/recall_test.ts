import assert from "node:assert/strict";
import { scorePrompts } from "../../../scripts/bench/prompts.ts";
import { slowScenario } from "../../support/world.ts";

slowScenario(
  "held-out prompts: at least 80% get their record, and at most 5% of unrelated ones get anything",
  async (world) => {
    const { relevant, missed, unrelated, falsePositives } = await scorePrompts({
      run: (_program, args, options) => world.ok(args, options),
      repository: world.repo,
    }, "held-out");
    assert.ok(missed.length <= 0.2 * relevant, missed.join("\n"));
    assert.ok(falsePositives.length <= 0.05 * unrelated, falsePositives.join("\n"));
  },
);
