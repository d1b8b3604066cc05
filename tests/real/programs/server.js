// /small answers at once, /key keeps libuv"s pool busy, and /sync writes to the disk for 200 ms.
import crypto from "node:crypto";
import fs from "node:fs";
import http from "node:http";

const [port, journal] = process.argv.slice(2);

function syncJournal() {
  const file = fs.openSync(journal, "w");
  for (const end = Date.now() + 200; Date.now() < end; ) {
    fs.writeSync(file, "entry\n");
    fs.fsyncSync(file);
  }
  fs.closeSync(file);
}

http.createServer((request, response) => {
  if (request.url === "/sync") syncJournal();
  if (request.url === "/key") crypto.pbkdf2("word", "salt", 10000, 32, "sha256", () => response.end());
  else response.end("ok");
}).listen(Number(port), "127.0.0.1");
