import { examplesOf, runExample } from "../../support/guide.ts";
import { SHOP } from "../../support/team.ts";
import { slowPosixScenario } from "../../support/world.ts";

slowPosixScenario("the team page works as it is written", async (you, another) => {
  const people = { "You": you, "Your teammate": another() };
  for (const [name, world] of Object.entries(people)) {
    await world.repo("shop", SHOP);
    world.configure(`author: ${name}\n`);
  }
  Deno.mkdirSync(`${you.root}/media/usb`, { recursive: true });
  let output = "";
  for (const { place, script } of examplesOf("docs/guide/teams.md")) {
    const filledIn = script.replace(/ \/(?=mnt|media)/g, ` ${you.root}/`)
      .replace("COPY", /(?<=--accept )\S+/.exec(output)?.[0]);
    output = await runExample(people[place], filledIn);
  }
});
