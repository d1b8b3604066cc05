// keys.js sync|async [KEYS]: derives keys on the main thread, or on libuv's pool.
import { pbkdf2, pbkdf2Sync } from "node:crypto";

for (let i = 0; i < Number(process.argv[3] ?? 80); i++) {
  if (process.argv[2] === "sync") pbkdf2Sync("word", `${i}`, 16000, 64, "sha512");
  else pbkdf2("word", `${i}`, 16000, 64, "sha512", () => {});
}
