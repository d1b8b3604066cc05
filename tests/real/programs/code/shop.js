// shop.js path|locks|sync [FUNCTION]: as shop.c, with workers. Node has no clock of a thread's CPU
// time, so work takes a set wall time.
import { fdatasyncSync, openSync, writeSync } from "node:fs";
import { Worker, workerData } from "node:worker_threads";

const STEPS = 50000;
const [TABLE_LOCK, LOG_LOCK, NEVER] = [0, 1, 2];
const { role, halved, cells } = workerData ?? {
  role: process.argv[2],
  halved: process.argv[3],
  cells: new Int32Array(new SharedArrayBuffer(12)),
};

const deadline = (name, ms) => Number(process.hrtime.bigint()) + (name === halved ? ms / 2 : ms) * 1e6;
const isBefore = (end) => Number(process.hrtime.bigint()) < end;

function checksum() {
  for (const end = deadline("checksum", 500); isBefore(end); ) for (let i = 0; i < STEPS; i++);
}

function load() {
  for (const end = deadline("load", 290); isBefore(end); ) for (let i = 0; i < STEPS; i++);
}

function arrange() {
  for (const end = deadline("arrange", 310); isBefore(end); ) for (let i = 0; i < STEPS; i++);
}

function render() {
  for (const end = deadline("render", 400); isBefore(end); ) for (let i = 0; i < STEPS; i++);
}

function parse() {
  for (const end = deadline("parse", 1); isBefore(end); ) for (let i = 0; i < STEPS; i++);
}

function rebalance() {
  for (const end = deadline("rebalance", 4); isBefore(end); ) for (let i = 0; i < STEPS; i++);
}

function unlock(cell) {
  Atomics.store(cells, cell, 0);
  Atomics.notify(cells, cell, 1);
}

function updateTable() {
  while (Atomics.exchange(cells, TABLE_LOCK, 1)) Atomics.wait(cells, TABLE_LOCK, 1);
  rebalance();
  unlock(TABLE_LOCK);
}

function appendLog() {
  while (Atomics.exchange(cells, LOG_LOCK, 1)) Atomics.wait(cells, LOG_LOCK, 1);
  Atomics.wait(cells, NEVER, 0, 2);
  unlock(LOG_LOCK);
}

function commitRecord(file) {
  writeSync(file, "order\n");
  fdatasyncSync(file);
}

function start(...roles) {
  for (const each of roles) new Worker(new URL(import.meta.url), { workerData: { role: each, halved, cells } });
}

const bodies = {
  checksum,
  path() {
    start("checksum");
    load();
    arrange();
    render();
  },
  clerk() {
    for (let i = 0; i < 120; i++) {
      parse();
      updateTable();
    }
  },
  logger() {
    for (let i = 0; i < 80; i++) appendLog();
  },
  locks() {
    start("clerk", "clerk", "logger", "logger");
  },
  sync() {
    const [orders, audit] = [openSync("orders.wal", "w"), openSync("audit.log", "w")];
    for (let i = 0; i < 6000; i++) {
      writeSync(audit, "seen\n");
      if (i % 2 || halved !== "commitRecord") commitRecord(orders);
    }
  },
};
bodies[role]();
