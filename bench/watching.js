// What a page costs while it works: memory, and pauses of its main thread.

import { readFileSync } from "node:fs";

/** The resident memory of the browser's largest tab, on Linux: now, or with `VmHWM`, at its peak. @type {(page: import("playwright-core").Page, field?: string) => Promise<number>} */
export async function megabytes(page, field = "VmRSS") {
  if (process.platform !== "linux") return NaN;
  const session = await page.context().browser().newBrowserCDPSession();
  const tabs = (await session.send("SystemInfo.getProcessInfo")).processInfo.filter(({ type }) => type === "renderer");
  const kilobytes = tabs.map(({ id }) => Number(readFileSync(`/proc/${id}/status`, "utf8").match(`${field}:\\s*(\\d+)`)[1]));
  return Math.round(Math.max(...kilobytes) / 1000);
}

/** Returns a function that gives the main thread's longest task since now. @type {(page: import("playwright-core").Page) => Promise<() => Promise<number>>} */
export async function watchTasks(page) {
  await page.evaluate(() => {
    window.longest = 0;
    new PerformanceObserver((list) => list.getEntries().forEach(({ duration }) => (window.longest = Math.max(window.longest, duration)))).observe({ type: "longtask" });
  });
  return () => page.evaluate(() => window.longest);
}
