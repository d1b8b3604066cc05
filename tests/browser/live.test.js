// The page of `percept serve`, on the live kernel, with a workload of its own as the scope.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { launch } from "./browser.js";

const percept = join(process.env.BUILD, "percept"), workloads = join(process.env.BUILD, "tests/workloads");
const skip = !process.env.CI && spawnSync(percept, ["doctor"]).status !== 0 && "this user cannot trace";

async function serve(context, ...options) {
  const server = spawn(percept, ["serve", "--allow-probes", ...options], { stdio: ["ignore", "pipe", "ignore"] });
  context.after(() => server.kill());
  return { server, url: String((await once(server.stdout, "data"))[0]).trim() };
}

test("the live page shows the scope, traces a function, freezes, and connects again", { skip, timeout: 240000 }, async (context) => {
  const folder = mkdtempSync(join(tmpdir(), "percept-live-")), token = join(folder, "token"), browser = await launch(), faults = [];
  const script = `cp ${workloads}/burn '<img src=x>'; ${workloads}/callee steady 1000000 2000 & while :; do ./\\<* 20; sleep 0.2; done`;
  const scope = spawn("sh", ["-c", script], { cwd: folder, detached: true, stdio: "ignore" });
  context.after(async () => {
    process.kill(-scope.pid);
    await browser.close();
    rmSync(folder, { recursive: true });
  });
  writeFileSync(token, "fixed\n");
  const options = ["--pid", scope.pid, "--token-file", token], { server, url } = await serve(context, "--listen", "0", ...options);
  const page = await browser.newPage(), other = await browser.newPage({ viewport: { width: 390, height: 800 }, colorScheme: "dark" });
  for (const viewer of [page, other]) {
    viewer.on("pageerror", (error) => faults.push(error.stack));
    viewer.setDefaultTimeout(60000);
    await viewer.goto(url);
  }
  await page.waitForSelector("#lifecycle >> text=<img src=x>");
  await page.waitForSelector("#pools >> text=callee");
  assert.equal(await page.locator("img").count(), 0);

  await page.fill("#find", "handle");
  await page.fill("#sig", "(int):long");
  await page.press("#find", "Enter");
  await page.locator("#found tr", { hasText: "/callee" }).getByRole("button", { name: "handle", exact: true }).click();
  await other.waitForSelector(".heat >> text=/[1-9][0-9]* calls in the last second/");
  await page.fill("#slower", "soon");
  await page.press("#slower", "Enter");
  await page.waitForSelector("#message >> text=takes a time");
  await page.fill("#slower", "1ns");
  await page.press("#slower", "Enter");
  const [, argument, result] = (await other.locator("#slow td.name").first().textContent()).match(/^handle\((\d+)\) = (\d+)$/);
  assert.equal(Number(result), 2 * argument);
  assert.ok(await other.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page is wider than a phone");

  const [frozen] = await Promise.all([page.context().waitForEvent("page"), page.click("#freeze")]);
  await frozen.waitForSelector("#lanes");
  await page.bringToFront();
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  assert.match(String(spawnSync(percept, ["calls", await download.path(), "--no-cache"]).stdout), /handle/);
  await page.click("text=Stop tracing handle");
  await other.waitForSelector("#traced button", { state: "detached" });

  server.kill();
  await once(server, "exit");
  await page.waitForSelector("#status >> text=Trying again");
  await serve(context, "--listen", new URL(url).port, ...options);
  await page.waitForSelector("#status >> text=/^live$/");
  await page.waitForSelector(".heat", { state: "detached" });
  assert.deepEqual(faults, []);
});
