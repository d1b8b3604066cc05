// Imports the Chrome export into speedscope, has it save what it understood, and holds that to SQL.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { launch, open } from "./browser.js";

const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "percept-speedscope-"));
const run = (program, args, input) => execFileSync(join(process.env.BUILD, program), args, { cwd: folder, input, maxBuffer: 1 << 28, stdio: "pipe" });
let browser;

before(async () => (browser = await launch()));
after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

async function importAndSave(file) {
  const { page, faults } = await open(browser, inRepository("node_modules/speedscope/dist/release/index.html"));
  await page.setInputFiles("#file", file);
  await page.getByText("Export").waitFor();
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export").click()]);
  const saved = JSON.parse(readFileSync(await download.path(), "utf8"));
  await page.close();
  assert.deepEqual(faults.filter((fault) => /^error|Doing nothing|still open/.test(fault)).slice(0, 3), []);
  return saved;
}

// Nanoseconds from each frame's opening to its close, by name. speedscope puts a slice's args after the name.
function totalsOf({ profiles, shared }) {
  const totals = {};
  for (const { type, at, frame } of profiles.flatMap((profile) => profile.events)) {
    const name = shared.frames[frame].name.split(" {")[0];
    totals[name] = (totals[name] ?? 0) + (type === "O" ? -1 : 1) * Math.round(at * 1000);
  }
  return totals;
}

async function assertSameTotals(file, ...options) {
  const rows = JSON.parse(run("percept", ["sql", file, `SELECT state AS name, sum(dur) AS ns FROM thread_state JOIN focus_thread USING (utid) WHERE dur GROUP BY 1
    UNION ALL SELECT function, sum(dur) FROM call WHERE dur GROUP BY 1`, "--format", "json", ...options]));
  run("percept", ["export", file, "--format", "chrome", "-o", "trace.json", ...options]);
  assert.deepEqual(totalsOf(await importAndSave(join(folder, "trace.json"))), Object.fromEntries(rows.map(({ name, ns }) => [name, ns])));
}

test("a real recording, and a window of it, have SQL's time in each state", async () => {
  copyFileSync(inRepository("demo/sample.dat"), join(folder, "real.dat"));
  await assertSameTotals("real.dat");
  await assertSameTotals("real.dat", "--from", "100ms", "--to", "700ms");
});

test("calls that touch, recur or have no length have SQL's time", async () => {
  writeFileSync(join(folder, "calls.jsonl"), run("tests/tools/simulate", [], `make: spawn cc; spawn cc; spawn cc; join
cc: repeat 200; enter f; enter g; work 777us~50%; enter g; disk 33us~50%; leave g; leave g; enter e; enter z; leave z; leave e; leave f; end`));
  await assertSameTotals("calls.jsonl");
});

test("a span that outlives its call keeps its own time", async () => {
  writeFileSync(join(folder, "crossing.jsonl"), [
    { ts: 0, type: "switch", next_tid: 1 },
    { ts: 200, type: "call_enter", function: "f", stack_pointer: 9 },
    { ts: 300, type: "call_enter", function: "span", span: true },
    { ts: 500, type: "call_exit", function: "f", stack_pointer: 9 },
    { ts: 900, type: "call_exit", function: "span", span: true },
  ].map((event) => JSON.stringify(event)).join("\n"));
  await assertSameTotals("crossing.jsonl");
});
