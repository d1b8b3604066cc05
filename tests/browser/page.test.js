// Drives the page as a reader would. Each expected time is in the script of its recording.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, pageTest, percept, run, simulate, sql, viewOf } from "./harness.js";

const MS = 1e6, HOSTILE = "</script><img/src=x/onerror=alert(1)><!--";
// In milliseconds: the compilers run from 10 to 110 or so, and ld is then alone for 300.
const BUILD = `make: work 10ms; mark ${HOSTILE}; spawn cc a; spawn cc b; spawn <; join; mark linking; spawn ld; join
cc a.c --token=secret: enter parse; work 60ms; enter load; disk 10ms; leave load; leave parse
cc b.c: enter parse; work 70ms; leave parse; exit 1
${HOSTILE} ${HOSTILE}: enter ${HOSTILE}; work 20ms; leave ${HOSTILE}
ld: work 300ms
outside private-backup: work 100ms`;
// The reader waits for the writer until 300 ms, which waits for the disk until 100.
const CODE = `cpus 4
app: thread writer; thread reader; join
writer: stack main > save@db.c:7; on file sync /db/wal; disk 100ms; stack main > pack > deflate; work 200ms; send q
reader: stack main > take@q.c:3; receive q; stack main > render; work 100ms`;
const SERVICE = `attach 3s\nrequests in 2ms\nqueue in 4096\nserver: repeat 2; thread w; end; thread journal; join
w-{}: forever; receive in; lock; work 100us; unlock; end\njournal: sleep 1200ms; lock; disk 200ms; unlock; sleep 9s`;
// Each worker's sleep is longer than its wait for the disk, and its run is longer than either.
const LOCKS = `cpus 4
app: repeat 3; thread w; end; join
w-{}: repeat 10; stack main > commit@l.c:8; lock; stack main > commit > burn; work 6ms; unlock; end`;
const SYNCS = "app: repeat 10; work 1ms; repeat 8; disk 2ms; work 10us; end; sleep 4ms; end; disk 3ms; work 1ms; disk 2ms";
const STARVED = "cpus 1\napp: work 100ms\noutside hog: work 9s\noutside hog: work 9s";
const PHONE = { viewport: { width: 390, height: 800 } };

const starved = () => [simulate("starved", STARVED)], locks = () => [simulate("locks", LOCKS)];
const build = () => [simulate("build", BUILD)], code = () => [simulate("code", CODE)];
const what = (page) => page.textContent("#what");
const focused = (page) => page.evaluate(() => document.activeElement.id);

/** The names of the timeline's rows. */
function rowNames(page) {
  return page.evaluate(async () => (await import("page/timeline/rows.js")).currentRows().list.map(({ branch }) => branch.label));
}

/** Where the first row of that name is at that time; or without a time, where its name is. */
function pointOf(page, name, ms) {
  return page.evaluate(async ([name, time]) => {
    const { clientWidth, clientHeight, scrollTop } = document.getElementById("scroller"), box = document.getElementById("lanes").getBoundingClientRect();
    const layout = (await import("page/timeline/layout.js")).layoutOf(clientWidth, clientHeight, scrollTop);
    const y = layout.yOf(layout.rows.list.findIndex(({ branch }) => branch.label === name)) + layout.rowHeight - 10;
    return [Math.round(box.x + (time === null ? 60 : layout.xOf(time))), Math.round(box.y + y)];
  }, [name, ms === undefined ? null : ms * MS]);
}

async function clickAt(page, name, ms) {
  await page.mouse.click(...(await pointOf(page, name, ms)));
}

async function drag(page, [x, y], by) {
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + by, y);
  await page.mouse.up();
}

/** Paints the lanes afresh. Yields each text and each rectangle, with its place. */
function painting(page) {
  return page.evaluate(async () => {
    const ctx = document.getElementById("lanes").getContext("2d"), texts = [], boxes = [];
    ctx.clearRect = () => (texts.length = boxes.length = 0);
    ctx.fillText = (text, x, y) => texts.push({ text, x, y, right: x + ctx.measureText(text).width });
    ctx.fillRect = (x, y, width, height) => boxes.push({ x, y, width, height, fill: typeof ctx.fillStyle === "string" ? ctx.fillStyle : "pattern" });
    (await import("page/view.js")).redraw(["zoom"]);
    await new Promise(requestAnimationFrame);
    for (const method of ["clearRect", "fillText", "fillRect"]) delete ctx[method];
    return { texts, boxes };
  });
}

async function isInSight(page, selector) {
  const { y, height } = await page.locator(selector).first().boundingBox();
  return y >= 0 && y + height <= page.viewportSize().height;
}

/** Goes back in the history, and waits until the page has heard of it. */
function back(page) {
  return page.evaluate(() => new Promise((done) => {
    addEventListener("popstate", done.bind(null, null), { once: true });
    history.back();
  }));
}

pageTest("a drag on the minimap picks a range, which a reload keeps and Back undoes", build, async (page) => {
  const box = await page.locator("#chart").boundingBox(), wall = () => page.textContent('[data-figure="wall_ns"]'), whole = await wall();
  await drag(page, [Math.round(box.x + 0.5 * box.width), box.y + 30], Math.round(0.25 * box.width));
  const { range } = await viewOf(page), [{ wall_ns }] = sql("build.jsonl", "SELECT wall_ns FROM focus");
  assert.ok(Math.abs(range[0] - wall_ns / 2) < MS && Math.abs(range[1] - 0.75 * wall_ns) < MS);
  assert.equal(await page.textContent('[data-figure="parallelism"]'), "1.00");
  await page.reload();
  assert.deepEqual((await viewOf(page)).range, range);
  await back(page);
  assert.equal(await wall(), whole);
});

pageTest("the timeline zooms and pans by keys, wheel and drag, and Back undoes each", build, async (page) => {
  const zoom = async () => (await viewOf(page)).zoom, length = ([from, to]) => to - from;
  const picture = () => page.$eval("#lanes", (canvas) => new Promise((done) => requestAnimationFrame(() => done(canvas.toDataURL()))));
  const whole = await picture(), [{ wall_ns }] = sql("build.jsonl", "SELECT wall_ns FROM focus");
  await page.keyboard.press("w");
  const closer = await zoom();
  assert.equal(length(closer), Math.round((wall_ns * 2) / 3));
  assert.notEqual(await picture(), whole);
  await page.keyboard.press("d");
  assert.equal((await zoom())[0] - closer[0], Math.round(length(closer) / 10));
  await page.mouse.move(...(await pointOf(page, "ld", 250)));
  await page.mouse.wheel(0, -300);
  await page.waitForFunction((most) => /zoom=(\d+),(\d+)/.exec(location.hash)?.slice(1).reduce((from, to) => to - from) < most, wall_ns / 2);
  const before = await zoom();
  await drag(page, await pointOf(page, "ld", 250), 100);
  assert.ok((await zoom())[0] < before[0]);
  await back(page);
  assert.deepEqual(await zoom(), before);
  await page.keyboard.press("0");
  assert.deepEqual(await zoom(), []);
});

pageTest("hovering tells what is there, and a new selection leaves nothing of the last", build, async (page) => {
  await page.mouse.move(...(await pointOf(page, "make", 300)));
  await page.locator("#tip", { hasText: /^make slept for 300ms .* Woken by ld\.$/ }).waitFor();
  await clickAt(page, "make", 300);
  assert.match(await page.textContent("#detail"), /^make slept for 300ms .* Woken by ld\.Go to ld/);
  await clickAt(page, "make", 5);
  assert.doesNotMatch(await page.textContent("#detail"), /ld/);
  assert.match(await what(page), /^make ran on CPU \d for (at least )?10\.0ms/);
  await back(page);
  assert.match(await what(page), /^make slept/);
  await clickAt(page, "calls", 30);
  assert.match(await what(page), /^parse, in cc /);
});

pageTest("a wait has its stack, its object and its waker, and one key walks back", code, async (page) => {
  const [writer, reader] = (await rowNames(page)).filter((name) => /^(writer|reader)/.test(name));
  await clickAt(page, reader, 150);
  assert.match(await page.textContent("#detail"), /slept for 300ms.*Woken by writer.*Its stack.*futex q.*take q\.c:3main/);
  await page.keyboard.press("b");
  assert.match(await what(page), new RegExp(`^${writer} ran on CPU \\d for 200ms`));
  await page.keyboard.press("b");
  assert.match(await page.textContent("#detail"), /was blocked for 100ms.*Woken by the disk.*file \/db\/wal.*save db\.c:7/);
});

pageTest("a finding, a worst delay and a slow call select their own stretch, and the keyboard follows", build, async (page) => {
  await page.click("#headline .finding:has-text('serial')");
  assert.match(await what(page), /^ld ran on CPU \d for 300ms/);
  assert.match(await page.textContent("#range"), /\(300ms\)/);
  assert.match((await rowNames(page)).join("|"), /^Finding \d, serial\|ld\|/);
  assert.equal(await focused(page), "lanes");
  await page.click("#range button");
  await page.click("#tab-latency");
  const delay = await page.textContent("#worst tbody td >> nth=1");
  await page.click("#worst tbody button >> nth=0");
  assert.match(await what(page), new RegExp(`(was preempted|waited for a CPU) for ${delay} `));
  assert.equal(await focused(page), "lanes");
  await page.click("#tab-calls");
  const took = await page.textContent("#slow tbody td >> nth=1");
  await page.click("#slow tbody button >> nth=0");
  assert.match(await what(page), new RegExp(`^parse, in cc .* took ${took} `));
  assert.match(await page.textContent("#calls"), /load1 call10/);
});

pageTest("search steps through jobs, marks and calls", build, async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("parse");
  assert.equal(await page.textContent("#hits"), "2 found");
  const seen = [];
  for (const key of ["Enter", "Enter", "Shift+Enter"]) {
    await page.keyboard.press(key);
    seen.push(/in cc (\S+)/.exec(await what(page))[1]);
  }
  assert.ok(seen[0] !== seen[1] && seen[2] === seen[0], String(seen));
  assert.equal(await focused(page), "search");
  for (const [text, found] of [["linking", /^A mark at .*: linking$/], ["b.c", /^cc b\.c ran/]]) {
    await page.fill("#search", text);
    await page.keyboard.press("Enter");
    assert.match(await what(page), found);
  }
});

pageTest("flame graphs follow the range, and zoom, invert and search", code, async (page) => {
  const time = async (name) => Number(await page.getAttribute(`#flame button:text-is("${name}")`, "data-ns")) / MS;
  const frames = () => page.locator("#flame button").allTextContents();
  await page.fill("#search", "deflate");
  await page.keyboard.press("Enter");
  assert.match(await page.textContent("#detail"), /^writer.*deflatepackmain$/);
  await page.click("#tab-flames");
  assert.deepEqual([await time("save"), await time("pack"), await time("render")], [100, 200, 100]);
  assert.match(await page.textContent("#flames h3"), /200ms \(50\.0%\) in what was found/);
  await page.click('#flame button:text-is("pack")');
  assert.deepEqual(await frames(), ["all", "app", "main", "pack", "deflate"]);
  await page.check("#invert");
  assert.deepEqual((await frames()).slice(0, 3), ["all", "deflate", "pack"]);
  await page.selectOption("#weight", "blocked");
  assert.equal(await time("take"), 300);
  await page.evaluate(() => (location.hash = "tab=flames&range=50000000,200000000"));
  await page.locator("#flames .tag").waitFor();
  assert.equal(await time("save"), 50);
  assert.ok(Math.abs((await time("pack")) - 100) <= 5 && !(await frames()).includes("render"));
});

pageTest("lanes can be pinned, sorted, shut, filtered and measured", build, async (page) => {
  await clickAt(page, "ld", 250);
  await page.keyboard.press("p");
  assert.equal((await rowNames(page))[0], "ld");
  await page.keyboard.press("p");
  await page.selectOption("#order", "running_ns");
  assert.deepEqual((await rowNames(page)).slice(3, 6), ["make", "ld", "cc b.c"]);
  await clickAt(page, "make");
  assert.deepEqual(await rowNames(page), ["2 CPUs", "CPU 0", "CPU 1", "make"]);
  await page.fill("#filter", "b.c");
  assert.deepEqual(await rowNames(page), ["cc b.c", "calls"]);
  await page.fill("#filter", "make");
  await page.click("#measure");
  const [{ start, end }] = sql("build.jsonl", `SELECT (start_ts - origin) / 1e6 AS start, (end_ts - origin) / 1e6 AS "end"
    FROM process, (SELECT origin_ts AS origin FROM focus) WHERE name = 'ld'`);
  await clickAt(page, "make", start + 1);
  await clickAt(page, "make", end - 1);
  assert.match(await page.textContent("#measure"), /^Measured 300ms/);
});

pageTest("processes can be sorted, compared with their functions, and opened", build, async (page) => {
  const names = () => page.locator("#processes td.name").allTextContents();
  await page.click("#tab-processes");
  assert.equal((await names())[0], "ld");
  await page.click("#sort-alive_ns");
  assert.deepEqual([(await names())[0], await focused(page)], ["make", "sort-alive_ns"]);
  for (const name of ["a.c", "b.c"]) await page.check(`#processes tr:has-text("${name}") input`);
  assert.match(await page.textContent("#detail"), /^2 ticked.*CPU60\.0ms70\.0ms.*load10\.0ms0$/);
  assert.match((await rowNames(page))[0], /^cc .*a\.c/);
  await page.click("#processes td.name button:has-text('a.c')");
  assert.match(await page.textContent("#detail"), /cc a\.c --token=secret.*Parent: make.*the disk/);
});

pageTest("a window's page gives a process its true life", () => [...build(), "--from", "200ms", "--to", "250ms"], async (page) => {
  const [{ start, end }] = sql("build.jsonl", `SELECT printf('%.3fs', (start_ts - origin) / 1e9) AS start, printf('%.3fs', (end_ts - origin) / 1e9) AS "end"
    FROM process, (SELECT origin_ts AS origin FROM focus) WHERE name = 'ld'`);
  await page.click("#tab-processes");
  await page.click("#processes td.name button:text-is('ld')");
  assert.match(await page.textContent("#detail"), new RegExp(`It began at ${start}, and ended at ${end}.*Alive here50.0ms`));
});

pageTest("a service has its pools and its stalls", () => [simulate("service", SERVICE)], async (page) => {
  assert.ok((await rowNames(page)).includes("w, 2 threads"));
  assert.equal(await page.locator("#tab-whatif, #path").count(), 0);
  await page.click("#tab-service");
  await page.click("#stalls tbody button");
  assert.match(await what(page), /^journal \d+ was blocked for 200ms/);
});

pageTest("a job has its what-ifs", () => [simulate("alone", "app: work 300ms")], async (page) => {
  await page.click("#tab-whatif");
  assert.match(await page.textContent("#whatif"), /serial.*150ms.*takes 300ms; 300ms was recorded, on 2 CPUs/);
});

pageTest("a replay is not passed off as the recording, and has the command's assumptions", starved, async (page) => {
  await page.click("#tab-whatif");
  const text = await page.textContent("#whatif"), wall = await page.textContent('[data-figure="wall_ns"]');
  assert.match(text, new RegExp(`nothing else running takes 100ms; ${wall} was recorded`));
  assert.doesNotMatch(text, /\bas recorded/);
  assert.ok(text.includes(/Assumes +(.*)/.exec(percept("whatif", "starved.jsonl"))[1]));
  assert.ok(await page.$$eval("#whatif td", (cells) => cells.every((cell) => cell.scrollWidth <= cell.clientWidth)), "a cure is cut off");
});

pageTest("cgroups group the lanes", () => {
  const events = [[10, "/system.slice/web.service"], [20, "/system.slice/db.service"]].flatMap(([tid, path], cpu) =>
    [{ ts: 0, type: "switch", cpu, next_tid: tid, next_name: `task${tid}` }, { ts: 0, type: "cgroup", tid, path }]);
  writeFileSync(join(folder, "groups.jsonl"), [...events, { ts: 9 * MS, type: "other" }].map((event) => `${JSON.stringify(event)}\n`).join(""));
  return ["groups.jsonl"];
}, async (page) => {
  await page.selectOption("#group", "cgroup");
  assert.deepEqual((await rowNames(page)).slice(3), ["web.service, 1 thread", "task10", "db.service, 1 thread", "task20"]);
});

pageTest("hostile names stay text, in the dark theme on a phone too, where lanes keep their names", build, async (page) => {
  for (const tab of await page.locator("[role=tab]").all()) {
    await tab.click();
    assert.equal(await page.locator("img").count(), 0);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  }
  await page.click("#tab-processes");
  assert.ok((await page.locator("#processes td.name").first().boundingBox()).width > 60);
  await page.click("#tab-flames");
  assert.ok((await page.locator("#flame button").allTextContents()).includes(HOSTILE));
  assert.equal(await page.getAttribute("html", "data-theme"), "dark");
  await page.click("#theme");
  assert.equal(await page.getAttribute("html", "data-theme"), "light");
}, { fragment: "#theme=dark", viewport: { width: 390, height: 800 } });

pageTest("a link with nonsense in it still opens", build, async (page) => {
  assert.match(await page.textContent("#headline"), /wall time/);
}, { fragment: "#range=9,3&zoom=-5,1e30&pick=999,1&cpu=77,1&call=999&mark=9&process=99&finding=9&compare=99&pins=99&tab=x&group=y&order=z&sort=q&root=r&hit=5" });

test("outsiders are anonymous, and arguments can be left out", () => {
  simulate("b", "cpus 1\ncc --token=secret: work 90ms\noutside private-backup: work 9s");
  const has = (word, ...options) => percept("html", "b.jsonl", "-o", "-", "--baseline", "b.jsonl", ...options).includes(word);
  assert.match(percept("why", "b.jsonl"), /private-backup/);
  assert.deepEqual([has("private-backup"), has("private-backup", "--all"), has("private-backup", "--name-outsiders")], [false, false, true]);
  assert.deepEqual([has("secret"), has("secret", "--no-argv"), has("outside process A")], [true, false, true]);
  assert.match(percept("why", "b.jsonl"), /private-backup/);
});

pageTest("a large recording is summarised, and says so", () => {
  writeFileSync(join(folder, "large.dat"), run("tests/tools/flood", ["2", "8", "250000"]));
  return ["large.dat"];
}, async (page) => {
  assert.match(await page.textContent("#summary"), /summarised.*--from and --to/);
  await clickAt(page, "CPU 1", 100);
  assert.match(await what(page), /% busy.*blended/);
});

pageTest("a page with a baseline opens on the comparison, which has the functions and plain words",
  () => [...code(), "--baseline", simulate("old", CODE.replace("work 200ms", "work 20ms"))], async (page) => {
    const text = await page.textContent("#baseline");
    assert.match(text, /Wall time220ms400ms\+180ms.*higher.*deflate20\.0ms200ms\+180ms.*no other thread was ready/);
    assert.doesNotMatch(await page.locator("#baseline .halves").textContent(), /[a-z]_[a-z]/);
  });

pageTest("time with no known cause is not called known", () => {
  writeFileSync(join(folder, "dark.txt"), [1, 2].map((second) => ` app-10 [000] d..2 ${second}.000000: sched_switch: ` +
    "prev_comm=app prev_pid=10 prev_prio=120 prev_state=S ==> next_comm=swapper/0 next_pid=0 next_prio=120\n").join(""));
  return ["dark.txt"];
}, async (page) => {
  assert.match(await page.textContent("#summary"), /100\.0% of the CPUs' time has no known cause/);
  assert.equal(await page.title(), "percept: dark.txt");
});

pageTest("an empty recording says that it is, and a machine with no name has a title", () => {
  writeFileSync(join(folder, "empty.jsonl"), '{"type":"fact","key":"hostname","value":"(none)"}\n{"type":"start"}\n');
  return ["empty.jsonl"];
}, async (page) => {
  assert.match(await page.textContent("#headline"), /Cannot tell: none of the chosen threads was seen/);
  assert.equal(await page.title(), "percept: empty.jsonl");
  assert.ok(!percept("html", "empty.jsonl", "--no-argv", "-o", "-").includes("empty.jsonl"));
});

pageTest("a finding about the disk selects the longest wait for the disk, and not a longer sleep", () => [simulate("syncs", SYNCS)], async (page) => {
  await page.click("#summary .finding:has-text('I/O bound')");
  assert.match(await what(page), /was blocked for 3\.00ms.*Woken by the disk/);
  await page.click("#summary .finding:has-text('sleep polling')");
  assert.match(await what(page), /slept for 4\.00ms.*Woken by a timer/);
});

pageTest("a finding about a lock selects a wait for a peer", locks, async (page) => {
  await page.click("#summary .finding:has-text('lock contention')");
  assert.match(await page.textContent("#detail"), /w-\d \d+ slept for .*Woken by w-\d.*commit l\.c:8/);
});

pageTest("starvation selects a queue delay of its victim, and outsiders keep their letters", starved, async (page) => {
  const names = (await painting(page)).texts.map(({ text }) => text);
  assert.ok(names.includes("A") && names.includes("B") && !names.some((name) => /^ou.*…$/.test(name)), String(names));
  assert.match(await page.textContent("#top-finding-1"), /; 2 processes of outside program [AB] had 100%/);
  await page.click("#top-finding-1");
  assert.match(await page.textContent("#detail"), /1 starved.*app (was preempted|waited for a CPU)/);
  assert.match((await rowNames(page)).join("|"), /^Finding 1, starved\|app\|/);
  await page.keyboard.press("Escape");
  assert.match(await page.textContent("#detail"), /1 starved.*waited for CPUs that other work held/);
}, { viewport: { width: 2400, height: 900 } });

pageTest("waits have their objects and functions, and no advice to record what is there", code, async (page) => {
  await page.click("#tab-waits");
  assert.match(await page.textContent("#objects"), /futex qtake \(q\.c:3\)1300ms.*file \/db\/walsave \(db\.c:7\)1100ms/);
  assert.doesNotMatch(await page.textContent("#waits"), /record with|approximate/);
  await page.click("#objects td:has-text('save (db.c:7)')");
  assert.match(await what(page), /was blocked for 100ms/);
  await page.evaluate(() => (location.hash = "tab=waits&range=50000000,200000000"));
  await page.locator("#objects .tag").waitFor();
  assert.match(await page.textContent("#objects"), /approximate.*take \(q\.c:3\)150ms.*save \(db\.c:7\)50\.0ms/);
});

pageTest("search steps through each run of a sampled function", () => [simulate("runs", "app: repeat 3; stack main > burn; work 50ms; stack main > rest; work 50ms; end")],
  async (page) => {
    await page.fill("#search", "burn");
    assert.equal(await page.textContent("#hits"), "3 found");
    for (const start of [0, 100, 200]) {
      await page.keyboard.press("Enter");
      const ms = (await viewOf(page)).pick[1] / MS;
      assert.ok(ms >= start && ms <= start + 50, String(ms));
    }
  });

pageTest("shut siblings have one scale, and their queued time is hatched", () => [simulate("pairs", `cpus 2
make: spawn one; spawn two; join
one: thread a; join
two: thread b; thread c; join
a: work 100ms
b: sleep 150ms; work 100ms; thread d; work 20ms; join
c: sleep 150ms; work 130ms
d: work 10ms`)], async (page) => {
  for (const name of ["one", "two"]) await clickAt(page, name);
  const { boxes } = await painting(page), origin = await page.locator("#lanes").boundingBox();
  const boxesAt = async (name, ms) => {
    const [x, y] = await pointOf(page, name, ms);
    return boxes.filter((box) => box.x <= x - origin.x && box.x + box.width > x - origin.x && Math.abs(box.y + box.height / 2 - (y - origin.y)) < 9 && box.height > 3);
  };
  const [[one], [two]] = [await boxesAt("one", 50), await boxesAt("two", 200)];
  assert.ok(Math.abs(two.height - 2 * one.height) <= 1, `${one.height} and ${two.height}`);
  assert.ok((await boxesAt("two", 255)).some(({ fill }) => fill === "pattern"));
}, { fragment: "#nopath=1" });

pageTest("a range's length covers no time of the axis", build, async (page) => {
  const axis = (await painting(page)).texts.filter(({ y }) => y < 18).sort((a, b) => a.x - b.x);
  assert.ok(axis.length > 4 && axis.some(({ text }) => text === "200ms"));
  assert.ok(axis.every(({ x }, at) => !at || x >= axis[at - 1].right), JSON.stringify(axis));
}, { fragment: "#range=105000000,305000000" });

pageTest("a whole row leads to its stretch, and a thread has one name in every tab",
  () => [simulate("jobs", "cpus 1\nmake: spawn cc; spawn cc; join\ncc -c -o f.o f.c: enter parse; work 30ms; leave parse; spawn cc1; join\ncc1 f.c: work 30ms")], async (page) => {
    assert.doesNotMatch(await page.textContent("#summary"), /states are unknown/);
    await page.click("#tab-threads");
    const names = await page.locator("#threads td.name").allTextContents();
    assert.ok(names.includes("cc f.c"), String(names));
    await page.click("#tab-latency");
    for (const name of await page.locator("#worst td.name").allTextContents()) assert.ok(names.includes(name), name);
    await page.click("#worst tbody td >> nth=1");
    assert.match(await what(page), /was preempted|waited for a CPU/);
    await page.click("#tab-calls");
    await page.click("#slow td:text-is('cc f.c')");
    assert.match(await what(page), /^parse, in cc f\.c/);
  });

pageTest("a pool of processes says so, and namesakes differ", () => [simulate("forks", `attach 200ms
server: spawn left; spawn right; join
left: spawn sh; spawn sh; join
right: spawn sh; spawn sh; spawn sh; join
sh: forever; work 1ms; sleep 9ms; end`)], async (page) => {
  const groups = (await rowNames(page)).filter((name) => name.startsWith("sh,")).sort();
  assert.match(groups.join("|"), /^sh, 2 processes \(\d+…\)\|sh, 3 processes \(\d+…\)$/);
  await page.click("#tab-service");
  assert.match(await page.textContent("#service"), /sh\d+ and 2 more3/);
});

pageTest("Back undoes a zoom that has only just begun", build, async (page) => {
  const zoom = await page.evaluate(() => new Promise((done) => {
    addEventListener("popstate", async () => done((await import("page/view.js")).view.zoom), { once: true });
    for (const key of "ww") document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    history.back();
  }));
  assert.deepEqual(zoom, []);
});

pageTest("on a phone, a comparison is in sight at once", () => [...code(), "--baseline", simulate("old", CODE.replace("work 200ms", "work 20ms"))], async (page) => {
  assert.ok(await isInSight(page, "#baseline table"));
}, PHONE);

pageTest("on a phone, a selection and its details are both in sight, and a wide table says that it scrolls", code, async (page) => {
  const reader = (await rowNames(page)).find((name) => name.startsWith("reader"));
  await clickAt(page, reader, 150);
  assert.ok(await isInSight(page, "#what"));
  assert.ok((await pointOf(page, reader, 150))[1] < (await page.locator("#detail").boundingBox()).y);
  await page.click("#dismiss");
  assert.deepEqual((await viewOf(page)).pick, []);
  await page.click("#tab-threads");
  await page.locator("#threads .more").waitFor();
  await page.$eval("#threads .table", (table) => (table.scrollLeft = table.scrollWidth));
  await page.locator("#threads .more").waitFor({ state: "hidden" });
}, PHONE);
