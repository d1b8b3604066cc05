// pan.js PAGE [FRAGMENT]: prints the frames a second while the timeline is dragged to and fro, half zoomed in.
import { launch, open } from "./browser.js";

const FRAMES = 120;
const [file, fragment] = process.argv.slice(2);
const browser = await launch();
const { page, faults } = await open(browser, file, { fragment, viewport: { width: 1920, height: 1080 } });
const rate = await page.evaluate(async (frames) => {
  const { panBy, zoomBy } = await import("page/moves.js"), frame = () => new Promise(requestAnimationFrame);
  zoomBy(0.5);
  const start = await frame();
  for (let count = 0; count < frames; count++) {
    panBy(count % 40 < 20 ? 0.02 : -0.02);
    await frame();
  }
  return (1000 * frames) / (performance.now() - start);
}, FRAMES);
console.log(rate.toFixed(1));
await browser.close();
if (faults.length) throw new Error(faults.join("\n"));
