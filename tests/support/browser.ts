/** Opens the pages of `view` in headless Chromium. Screenshots go to `dist/screenshots/`. */
import assert from "node:assert/strict";
import { DIST, toolCache } from "../../scripts/build/project.ts";
import { must, NODE, tool } from "./tools.ts";
import { write } from "./world.ts";

/** The helpers that a test's steps get. They wait for conditions, and never for a time. */
function helpersFor(page, screenshots, input) {
  /** Runs an action that leads to another view, and waits until that view has been rendered. */
  const navigate = async (action) => {
    await page.evaluate("void (globalThis.previousView = document.querySelector('main > div'))");
    await action();
    await page.waitForFunction(() =>
      document.readyState === "complete" &&
      document.querySelector("main > div") !== globalThis.previousView
    );
  };
  return {
    screenshots,
    input,
    navigate,
    open: (selector) => navigate(() => page.click(selector)),
    back: () => navigate(() => page.goBack()),
    reload: () => navigate(() => page.reload()),
    goTo: (route) => navigate(() => page.goto(`${page.url().split("#")[0]}#/${route}`)),
    search: (query) =>
      navigate(async () => {
        await page.fill("#search", query);
        await page.keyboard.press("Enter");
      }),
    texts: (selector) => page.locator(selector).allTextContents(),
    /** The texts of the matching elements that are wholly on screen, and not under the header. */
    onScreen: (selector) =>
      page.locator(selector).evaluateAll((elements) =>
        elements.filter((element) => {
          const { top, bottom, left } = element.getBoundingClientRect();
          const isUncovered = (y) => element.contains(document.elementFromPoint(left + 4, y));
          return element.checkVisibility() && isUncovered(top + 2) && isUncovered(bottom - 2);
        }).map(({ textContent }) => textContent)
      ),
  };
}

/**
 * Runs `command` and then `steps(page, helpers)` on the page that it wrote, and returns the steps'
 * result. The steps run in Node, where Playwright lives, so they see only their arguments: pass
 * other values as `input`. A script error, or a request for anything but a page, fails the test.
 */
export async function browse(world, steps, { command = "view", input } = {}) {
  const playwright = `${toolCache("playwright")}/node_modules/playwright-core`;
  const driver = write(
    `${world.root}/driver.cjs`,
    `(async () => {
    const [url, screenshots, input] = process.argv.slice(2);
    const browser = await require(${JSON.stringify(playwright)}).chromium
      .launch({ executablePath: ${JSON.stringify(tool("chromium"))} });
    const page = await browser.newPage({ viewport: { width: 1100, height: 860 }, permissions: ["clipboard-read", "clipboard-write"] });
    const [requests, errors] = [[], []];
    page.on("request", (request) => requests.push(request.url())).on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => errors.push(message.text()));
    await page.goto(url);
    const seen = await (${steps})(page, (${helpersFor})(page, screenshots, JSON.parse(input)));
    console.log(JSON.stringify({ seen, requests, errors }));
    await browser.close();
  })()`,
  );
  const { path } = await world.json(command);
  assert.equal(Deno.statSync(path).mode & 0o777, 0o600);
  const args = [driver, `file://${path}`, `${DIST}/screenshots`, JSON.stringify(input ?? null)];
  const { seen, requests, errors } = JSON.parse(await must(world, NODE, args));
  const isPage = (url) => url.startsWith(`file://${world.store}/`) && url.endsWith(".html");
  assert.deepEqual([requests.filter((url) => !isPage(url)), errors], [[], []]);
  return seen;
}
