// What the tests of the page share: a folder, percept, one browser, and a test that fails on any fault of the page.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { launch, open } from "./browser.js";

export const folder = mkdtempSync(join(tmpdir(), "percept-page-"));
export const run = (program, args, input) => execFileSync(join(process.env.BUILD, program), args, { cwd: folder, input, maxBuffer: 1 << 28, stdio: "pipe" });
export const percept = (...args) => run("percept", args).toString();
export const sql = (file, query, ...options) => JSON.parse(percept("sql", file, query, "--format", "json", ...options));
let browser;

before(async () => (browser = await launch()));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Plays a script of the simulator into NAME.jsonl. */
export function simulate(name, script) {
  writeFileSync(join(folder, `${name}.jsonl`), run("tests/tools/simulate", [], script));
  return `${name}.jsonl`;
}

/** `htmlArguments` gives those of `percept html`. */
export function pageTest(name, htmlArguments, body, options) {
  test(name, async () => {
    percept("html", ...htmlArguments(), "-o", "page.html");
    const { page, faults } = await open(browser, join(folder, "page.html"), options);
    await body(page);
    assert.deepEqual(faults, []);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page is wider than its window");
    await page.close();
  });
}

/** The page's own store. */
export function viewOf(page) {
  return page.evaluate(async () => (await import("page/view.js")).view);
}
