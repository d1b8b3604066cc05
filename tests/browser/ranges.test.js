// A property: with any range, each figure on the page is the commands' for that range, or else says that it is not.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isFirefox } from "./browser.js";
import { folder, pageTest, percept, run, simulate, sql } from "./harness.js";

const RANGES = Number(process.env.RANGES ?? (isFirefox ? 2 : 6));
const BUILD = `cpus 3
make -j4: repeat 12; slots 4; spawn cc; end; join; spawn ld; join
cc unit{}.c: enter compile; repeat 6; enter parse; work 4ms~60%; leave parse; disk 2ms~50%; end; leave compile
ld: enter link; work 40ms; sleep 15ms; leave link; exit 1
outside cron: forever; work 3ms~50%; sleep 20ms~50%; end`;
const SERVICE = `cpus 2
scheduler per-cpu
attach 400ms
requests in 700us
queue in 999
server: repeat 6; thread worker; end; join
worker-{}: forever; stack main > take; receive in; stack main > serve; work 600us~70%; lock; work 200us~50%; unlock; stack main > log; disk 300us~50%; end
outside backup: forever; work 2ms~50%; sleep 9ms~50%; end`;
const NOT_COMPUTED = /^(thread|process):\d+:path_ns$|^flame:/;

/** A generator of Park and Miller's. */
function randomFrom(seed) {
  return () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}

/** By the names that the page gives them. */
function figuresOf(file, window) {
  const tables = (verb) => JSON.parse(percept(verb, file, "--format", "json", ...window)).tables, query = (text) => sql(file, text, ...window);
  const [summary] = tables("report").summary, figures = new Map(Object.entries(summary));
  const add = (rows, nameOf) => rows.forEach((row) => Object.entries(row).forEach(([key, value]) => figures.set(`${nameOf(row)}:${key}`, value)));
  for (const { bucket, core_ns } of tables("why").ledger) figures.set(`ledger:${bucket}`, core_ns);
  const threads = tables("threads").threads;
  add(threads, (row) => `thread:${row.utid}`);
  add(query("SELECT upid, sleeping_ns + io_ns AS blocked_ns FROM process_summary"), (row) => `process:${row.upid}`);
  add(tables("processes").processes.map((row) => ({ ...row, alive_ns: row.dur })), (row) => `process:${row.upid}`);
  add(query("SELECT * FROM delay_summary WHERE utid IS NULL"), (row) => `delay:${row.kind}`);
  add(query("SELECT * FROM delay_histogram"), (row) => `delays:${Math.log2(row.high_ns) - 1}`);
  add(query(`SELECT utid, coalesce(waker_utid, sender_utid, 0) AS waker, wake_source, coalesce(site_id, 0) AS site, sum(count) AS count, sum(total_ns) AS total_ns
    FROM wait_summary GROUP BY 1, 2, 3, 4`), (row) => `wait:${row.utid}:${row.waker}:${row.wake_source}:${row.site}`);
  // The page has one row for all the calls on an object from one line.
  for (const { function: name, file: source, line, object_kind, object, call, sampled, count, total_ns } of tables("waits").stacks ?? []) {
    const on = !sampled ? "(no sample)" : object_kind ? [object_kind, object].filter(Boolean).join(" ") : (call ?? "(unknown)");
    const key = `object:${on}:${name ?? "(no stack)"}${source ? ` (${basename(source)}:${line})` : ""}`;
    for (const [column, value] of Object.entries({ count, total_ns })) figures.set(`${key}:${column}`, (figures.get(`${key}:${column}`) ?? 0) + value);
  }
  add(query(`SELECT function, count(*) AS count, sum(dur) AS total_ns, median(dur) AS p50_ns, percentile(dur, 90) AS p90_ns, percentile(dur, 99) AS p99_ns,
    max(dur) AS max_ns FROM call WHERE NOT is_recursive GROUP BY 1`), (row) => `call:${row.function}`);
  for (const { utid, upid, dur } of query("SELECT utid, upid, sum(dur) AS dur FROM critical_path JOIN thread USING (utid) GROUP BY 1")) {
    figures.set(`thread:${utid}:path_ns`, dur).set(`process:${upid}:path_ns`, (figures.get(`process:${upid}:path_ns`) ?? 0) + dur);
  }
  figures.set("flame:critical", summary.wall_ns).set("flame:running", summary.running_ns).set("flame:blocked", summary.sleeping_ns + summary.io_ns);
  return figures.set("flame:calls", query("SELECT total(dur) AS ns FROM call WHERE parent_id IS NULL OR parent_id NOT IN (SELECT id FROM call)")[0].ns);
}

/** Goes through every tab and every flame graph. Yields each figure, and any number that is in no block with a basis. */
function readPage(page, range) {
  return page.evaluate(async (range) => {
    const { update } = await import("page/view.js"), figures = [], bare = [];
    const read = () => {
      for (const element of document.querySelectorAll("[data-figure]")) {
        const holder = element.closest("[data-basis]"), { basis } = holder.dataset;
        const isMarked = Boolean(holder.querySelector(".tag")) || /approximately/.test(holder.closest("table")?.tHead.textContent);
        figures.push({ name: element.dataset.figure, value: JSON.parse(element.dataset.value), basis, isMarked });
      }
      for (const cell of document.querySelectorAll("#headline b, #lower td")) if (/\d/.test(cell.textContent) && !cell.closest("[data-basis]")) bare.push(cell.textContent);
    };
    for (const { id } of [...document.querySelectorAll("[role=tab]")]) {
      update({ range, tab: id.replace("tab-", "") });
      read();
    }
    update({ tab: "flames" });
    for (const { value: source } of document.querySelectorAll("#source option")) {
      for (const { value: weight } of document.querySelectorAll("#weight option")) {
        update({ source, weight });
        read();
      }
    }
    return { figures, bare };
  }, range);
}

/** Yields how many figures there were of each basis. */
async function checkRanges(page, file, pageWindow, seed) {
  const random = randomFrom(seed), whole = figuresOf(file, pageWindow), counts = { exact: 0, approximate: 0, whole: 0 };
  const [{ from, to }] = sql(file, 'SELECT start_ts - origin_ts AS "from", end_ts - origin_ts AS "to" FROM focus', ...pageWindow);
  // Every other range begins and ends at a switch, as a finding's does.
  const switches = sql(file, "SELECT DISTINCT ts - origin_ts AS ns FROM thread_state, focus WHERE ts > start_ts AND ts < end_ts ORDER BY 1 LIMIT 5000", ...pageWindow);
  const timeAt = (share, index) => (index % 2 ? switches[Math.floor(share * switches.length)].ns : Math.round(from + share * (to - from)));
  const ranges = Array.from({ length: RANGES }, (_, index) => [random(), random()].sort().map((share) => timeAt(share, index))).filter(([a, b]) => a < b);
  for (const range of [[], ...ranges]) {
    const expected = range.length ? figuresOf(file, ["--from", `${range[0]}ns`, "--to", `${range[1]}ns`]) : whole, { figures, bare } = await readPage(page, range);
    assert.deepEqual(bare, []);
    for (const { name, value, basis, isMarked } of figures) {
      const known = (basis === "whole" ? whole : expected).get(name), wanted = known === undefined && NOT_COMPUTED.test(name) ? 0 : known;
      const where = `${name} is ${value} and ${basis}, in ${range}; the command has ${wanted}`;
      counts[basis]++;
      assert.ok(basis === "exact" || isMarked, `not marked: ${where}`);
      // Means and interpolated percentiles may differ in their last digit.
      if (basis !== "approximate") assert.ok(value === wanted || Math.abs(value - wanted) <= (name.startsWith("call:") ? 1 : name === "parallelism" ? 1e-4 : 0), where);
      else if (/^(running_ns|flame:(running|blocked))$/.test(name)) assert.ok(Math.abs(value - wanted) <= 0.02 * wanted, where);
    }
  }
  return counts;
}

pageTest("a build's figures follow any range", () => [simulate("build", BUILD)], async (page) => {
  const counts = await checkRanges(page, "build.jsonl", [], 1);
  assert.ok(counts.exact > 10 * counts.approximate && !counts.whole, JSON.stringify(counts));
});

pageTest("so do those of a service with stacks", () => [simulate("service", SERVICE)], async (page) => {
  assert.ok((await checkRanges(page, "service.jsonl", [], 2)).exact > 100);
});

const WINDOW = ["--from", "37ms", "--to", "171ms"];

pageTest("and those of a page that is itself a window", () => [simulate("build", BUILD), ...WINDOW], async (page) => {
  assert.ok((await checkRanges(page, "build.jsonl", WINDOW, 3)).exact > 100);
});

pageTest("where stretches are blended, what cannot follow a range says so", () => {
  writeFileSync(join(folder, "large.dat"), run("tests/tools/flood", ["2", "8", "250000"]));
  return ["large.dat"];
}, async (page) => {
  const counts = await checkRanges(page, "large.dat", [], 4);
  assert.ok(counts.approximate > 0 && counts.whole > 0, JSON.stringify(counts));
});
