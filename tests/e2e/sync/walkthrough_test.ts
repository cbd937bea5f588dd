import { examplesOf, runExample } from "../../support/guide.ts";
import { SHOP } from "../../support/team.ts";
import { slowPosixScenario } from "../../support/world.ts";

slowPosixScenario("the team page works as it is written", async (you, another) => {
  const people = { "You": you, "Your teammate": another() };
  for (const world of Object.values(people)) await world.repo("shop", SHOP);
  Deno.mkdirSync(`${you.root}/media/usb`, { recursive: true });
  for (const { place, script } of examplesOf("docs/guide/teams.md")) {
    await runExample(people[place], script.replace(/ \/(?=mnt|media)/g, ` ${you.root}/`));
  }
});
