// Opens a page in Debian's Chromium, or with BROWSER=firefox in its Firefox, and keeps a list of what must not happen there.
import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

export const isFirefox = process.env.BROWSER === "firefox";

export function launch() {
  // This channel drives an unpatched Firefox, over WebDriver BiDi. From 1.65, Playwright needs a newer one than Debian's.
  if (isFirefox) return firefox.launch({ channel: "moz-firefox", executablePath: "/usr/bin/firefox-esr", firefoxUserPrefs: { "network.dns.disabled": true } });
  return chromium.launch({
    executablePath: ["/usr/bin/chromium", "/usr/bin/chromium-browser"].find(existsSync),
    // Chromium refuses its sandbox to root.
    chromiumSandbox: process.getuid() !== 0,
    args: ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"],
  });
}

export async function open(browser, file, { fragment = "", ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  const url = pathToFileURL(file).href, faults = [];
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`error: ${error.stack}`));
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => request.url().split("#")[0] === url || request.url().startsWith("data:") || faults.push(`request: ${request.url()}`));
  await page.goto(url + fragment);
  return { page, faults };
}
