// look.js PAGE [PNG [FRAGMENT [WIDTH [HEIGHT]]]]: prints the milliseconds to the first view, and takes a picture.
import { launch, open } from "./browser.js";

const [file, picture, fragment, width = 1280, height = 800] = process.argv.slice(2);
const browser = await launch();
const { page, faults } = await open(browser, file, { fragment, viewport: { width: Number(width), height: Number(height) } });
console.log(Math.round(await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now())))))));
if (picture) await page.screenshot({ path: picture, fullPage: true });
await browser.close();
if (faults.length) throw new Error(faults.join("\n"));
