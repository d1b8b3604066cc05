// Drives the page as a reader would, on a simulated build, and holds its figures to SQL's.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { launch, open } from "./browser.js";

const HOSTILE = "</script><img/src=x/onerror=alert(1)><!--";
// In milliseconds: the compilers run from 10 to 110 or so, and ld is then alone for 300.
const BUILD_SCRIPT = `make: work 10ms; mark ${HOSTILE}; spawn cc a; spawn cc b; spawn <; join; spawn ld; join
cc a.c --token=secret: enter parse; work 60ms; disk 10ms; leave parse
cc b.c: enter parse; work 70ms; leave parse; exit 1
${HOSTILE} ${HOSTILE}: enter ${HOSTILE}; work 20ms; leave ${HOSTILE}
ld: work 300ms
outside private-backup: work 100ms`;

const folder = mkdtempSync(join(tmpdir(), "percept-page-"));
const run = (program, args, input) => execFileSync(join(process.env.BUILD, program), args, { cwd: folder, input, maxBuffer: 1 << 28, stdio: "pipe" });
const percept = (...args) => run("percept", args).toString();
const sql = (query, ...options) => JSON.parse(percept("sql", "a.jsonl", query, "--format", "json", ...options));
// The page is asked, since page.url() can lag behind it.
const hashOf = (page) => page.evaluate(() => location.hash);
const fragmentOf = async (page) => Object.fromEntries(new URLSearchParams((await hashOf(page)).slice(1)));
let browser;

before(async () => {
  writeFileSync(join(folder, "a.jsonl"), run("tests/tools/simulate", [], BUILD_SCRIPT));
  percept("html", "a.jsonl", "-o", "a.html");
  browser = await launch();
});

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

function pageTest(name, file, body, options) {
  test(name, async () => {
    const { page, faults } = await open(browser, join(folder, typeof file === "string" ? file : file()), options);
    await body(page);
    assert.deepEqual(faults, []);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page is wider than its window");
    await page.close();
  });
}

async function assertProcessTimes(page, ...window) {
  const expected = sql("SELECT upid, running_ns, runnable_ns FROM process_summary JOIN focus_process USING (upid) WHERE running_ns", ...window);
  assert.ok(expected.length > 1);
  for (const { upid, running_ns, runnable_ns } of expected) {
    assert.equal(await page.getAttribute(`[data-upid="${upid}"][data-running]`, "data-running"), String(running_ns));
    assert.equal(await page.getAttribute(`[data-upid="${upid}"][data-runnable]`, "data-runnable"), String(runnable_ns));
  }
}

async function lanePoint(page, row, share) {
  await page.locator("#lanes").scrollIntoViewIfNeeded();
  const box = await page.locator("#lanes").boundingBox();
  return [box.x + 300 + share * (box.width - 300), box.y + 20 + 20 * row + 10];
}

pageTest("the figures are SQL's", "a.html", async (page) => {
  const [{ wall, cpu }] = sql("SELECT duration(wall_ns) AS wall, duration(running_ns) AS cpu FROM focus, scope_summary");
  assert.deepEqual([await page.textContent("#figure-wall"), await page.textContent("#figure-cpu")], [wall, cpu]);
  for (const { bucket, core_ns } of sql("SELECT * FROM core_ledger WHERE core_ns")) {
    assert.equal(await page.getAttribute(`[data-bucket="${bucket}"]`, "data-ns"), String(core_ns));
  }
  await assertProcessTimes(page);
  const wakeups = await page.$$eval("[data-wakeups]", (cells) => cells.reduce((sum, cell) => sum + Number(cell.dataset.wakeups), 0));
  assert.equal(wakeups, sql("SELECT count FROM delay_summary WHERE utid IS NULL AND kind = 'wakeup'")[0].count);
  await page.click("#processes summary");
  assert.equal(sql((await page.textContent("#latency pre"))).length, 2);
});

pageTest("dragging on the chart picks a range, which the panels and the URL follow", "a.html", async (page) => {
  const box = await page.locator("#chart").boundingBox();
  await page.mouse.move(box.x + 0.1 * box.width, box.y + 80);
  await page.mouse.down();
  await page.mouse.move(box.x + 0.25 * box.width, box.y + 80);
  await page.mouse.up();
  const [from, to] = (await fragmentOf(page)).range.split(","), window = ["--from", `${from}ns`, "--to", `${to}ns`];
  await page.reload();
  await assertProcessTimes(page, ...window);
  assert.equal(await page.getAttribute('[data-bucket="used"]', "data-ns"), String(sql("SELECT core_ns FROM core_ledger WHERE bucket = 'used'", ...window)[0].core_ns));
  assert.equal(await page.locator("#processes td.name", { hasText: /^ld$/ }).count(), 0);
  await page.click("#range button");
  assert.equal((await fragmentOf(page)).range, undefined);
});

pageTest("the timeline zooms and pans, by mouse and by keyboard", "a.html", async (page) => {
  const zoomAfter = async (action) => {
    const before = await hashOf(page);
    await action();
    await page.waitForFunction((hash) => location.hash !== hash, before);
    return (await fragmentOf(page)).zoom?.split(",").map(Number);
  };
  const picture = () => page.$eval("#lanes", (canvas) => canvas.toDataURL());
  const whole = await picture(), [{ wall_ns }] = sql("SELECT wall_ns FROM focus");
  const half = await zoomAfter(() => page.press("#lanes", "+"));
  assert.equal(half[1] - half[0], wall_ns / 2);
  assert.notEqual(await picture(), whole);
  const panned = await zoomAfter(() => page.keyboard.press("ArrowRight"));
  assert.equal(panned[0] - half[0], wall_ns / 10);
  const [x, y] = await lanePoint(page, 3, 0.5);
  await page.mouse.move(x, y);
  const closer = await zoomAfter(() => page.mouse.wheel(0, -300));
  assert.ok(closer[1] - closer[0] < wall_ns / 4);
  await page.mouse.down();
  const dragged = await zoomAfter(() => page.mouse.move(x + 100, y));
  await page.mouse.up();
  assert.ok(dragged[0] < closer[0]);
  assert.equal(await zoomAfter(() => page.keyboard.press("0")), undefined);
});

pageTest("a click on a wait jumps to its waker", "a.html", async (page) => {
  await page.mouse.click(...(await lanePoint(page, 2, 0.8)));
  assert.match(await page.textContent("#detail"), /^make slept for 300ms .* Woken by ld\.ld ran/);
  assert.equal((await fragmentOf(page)).pick.split(",")[0], String(sql("SELECT utid FROM thread WHERE name = 'ld'")[0].utid));
});

pageTest("a finding, a worst delay and a slow call lead to their evidence", "a.html", async (page) => {
  await page.click(".finding:has-text('serial')");
  assert.match(await page.textContent("#detail"), /^ld ran/);
  assert.match(await page.textContent("#range"), /\(300ms\)/);
  await page.click("#range button");
  await page.click("#worst tbody button >> nth=0");
  assert.match(await page.textContent("#detail"), /was preempted|waited for a CPU/);
  await page.click("#slow tbody button >> nth=0");
  assert.match(await page.textContent("#detail"), /^cc /);
});

pageTest("processes can be sorted, searched, compared and opened", "a.html", async (page) => {
  const names = () => page.locator("#processes td.name").allTextContents();
  assert.equal((await names())[0], "ld");
  await page.click("#sort-wall_ns");
  assert.equal((await names())[0], "make");
  await page.fill("#processes input[type=search]", "cc ");
  assert.equal((await names()).length, 2);
  for (const tick of await page.locator("#processes input[type=checkbox]").all()) await tick.check();
  assert.match(await page.textContent("#compared"), /^2 ticked/);
  await page.click("#processes td.name button:has-text('a.c')");
  assert.match(await page.textContent("#process"), /cc a\.c --token=secret.*Parent: make.*the disk/);
});

pageTest("hostile names stay text, in the dark theme on a narrow screen too", "a.html", async (page) => {
  assert.equal(await page.locator("img").count(), 0);
  assert.ok((await page.locator("#flame div").allTextContents()).includes(HOSTILE));
  assert.equal(await page.getAttribute("html", "data-theme"), "dark");
  await page.click("#theme");
  assert.equal((await fragmentOf(page)).theme, "light");
}, { colorScheme: "dark", viewport: { width: 900, height: 700 } });

test("outsiders are anonymous, and arguments can be left out", () => {
  writeFileSync(join(folder, "b.jsonl"), run("tests/tools/simulate", [], "cpus 1\ncc --token=secret: work 90ms\noutside private-backup: work 9s"));
  const has = (word, ...options) => percept("html", "b.jsonl", "-o", "-", "--baseline", "b.jsonl", ...options).includes(word);
  assert.match(percept("why", "b.jsonl"), /private-backup/);
  assert.deepEqual([has("private-backup"), has("private-backup", "--all"), has("private-backup", "--name-outsiders")], [false, false, true]);
  assert.deepEqual([has("secret"), has("secret", "--no-argv")], [true, false]);
  assert.match(percept("why", "b.jsonl"), /private-backup/);
  assert.ok(!readFileSync(join(folder, "a.html"), "utf8").includes("private-backup"));
});

pageTest("a large recording is summarised, and says so", () => {
  writeFileSync(join(folder, "large.dat"), run("tests/tools/flood", ["2", "8", "200000"]));
  percept("html", "large.dat", "-o", "large.html");
  return "large.html";
}, async (page) => {
  assert.match(await page.textContent("#overview"), /summarised.*--from and --to/);
  await page.mouse.click(...(await lanePoint(page, 3, 0.5)));
  assert.match(await page.textContent("#detail"), /% running.*blended/);
});

pageTest("a baseline gets its comparison", () => {
  writeFileSync(join(folder, "old.jsonl"), run("tests/tools/simulate", [], BUILD_SCRIPT.replace("300ms", "100ms")));
  percept("html", "a.jsonl", "--baseline", "old.jsonl", "-o", "diff.html");
  return "diff.html";
}, async (page) => assert.match(await page.textContent("#baseline"), /\+200ms.*higher.*ld, running100ms300ms/));

pageTest("an empty recording says that it is", () => {
  writeFileSync(join(folder, "empty.jsonl"), '{"type":"start"}\n');
  percept("html", "empty.jsonl", "-o", "empty.html");
  return "empty.html";
}, async (page) => assert.match(await page.textContent("#overview"), /Cannot tell: none of the chosen threads was seen/));
