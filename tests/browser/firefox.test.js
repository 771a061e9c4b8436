// The main job in Firefox, on the CPU. Playwright cannot drive a stock Firefox, so the page is served with
// a script that does the job and reports back.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { it } from "node:test";
import { DIST, cubeScene, staticHost } from "./harness.js";

async function visit(png) {
  const report = (body) => fetch("report", { method: "POST", body: JSON.stringify(body) });
  addEventListener("error", ({ message }) => report({ message }));
  const answer = async () => {
    for (;;) {
      await new Promise((wake) => setTimeout(wake, 100));
      const shown = document.querySelector("[role=alert], [data-testid=answer][data-question]");
      if (shown) return shown.textContent;
    }
  };
  const change = (id, value, event) => Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event(event, { bubbles: true }));
  const answers = [await answer()];

  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(png)], "mine.png"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  answers.push(await answer());
  change("question", "What color is the cube?", "input");
  answers.push(await answer());
  change("model", "lg-cosatt", "change");
  answers.push(await answer());
  await report({ answers, boxes: document.querySelectorAll(".stage rect.predicted").length });
}

it("answers about the gallery and an upload in Firefox", { timeout: 180_000 }, async (test) => {
  const script = `<script>(${visit})(${JSON.stringify([...cubeScene("green")])})</script>`;
  let receive;
  const report = new Promise((resolve) => (receive = resolve));
  const intercept = (request, response) => {
    if (request.url.endsWith("/report")) return receive(text(request)), response.end();
    if (!request.url.endsWith("?backend=cpu")) return false;
    return response.writeHead(200, { "content-type": "text/html" }).end(readFileSync(join(DIST, "index.html")) + script);
  };
  const { server, path } = staticHost({ folder: DIST, intercept });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const profile = mkdtempSync(join(tmpdir(), "reasonscope-"));
  const address = `http://127.0.0.1:${server.address().port}${path}?backend=cpu`;
  const firefox = spawn(process.env.FIREFOX ?? "firefox-esr", ["--headless", "--no-remote", "--profile", profile, address], { stdio: "ignore" });
  const closed = once(firefox, "close");
  test.after(async () => {
    firefox.kill();
    server.close();
    server.closeAllConnections();
    await closed;
    rmSync(profile, { recursive: true, maxRetries: 10 });
  });
  assert.deepEqual(JSON.parse(await Promise.race([report, closed])), { answers: ["yellow", "3", "green", "green"], boxes: 1 });
});
