// look.js PAGE [PNG [FRAGMENT [HEIGHT]]]: prints the milliseconds to the first view, and takes a picture.
import { launch, open } from "./browser.js";

const [file, picture, fragment, height] = process.argv.slice(2);
const browser = await launch();
const { page, faults } = await open(browser, file, { fragment });
console.log(Math.round(await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => done(performance.now()))))));
if (picture) await page.screenshot({ path: picture, fullPage: true, ...(height && { clip: { x: 0, y: 0, width: 1280, height: Number(height) } }) });
await browser.close();
if (faults.length) throw new Error(faults.join("\n"));
