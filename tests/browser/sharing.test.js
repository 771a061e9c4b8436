// Links, history, exported files, and the presenter's and embedded modes.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { alert, answerTo, ask, button, commandLine, cubeScene, parameter, saved, site, upload } from "./harness.js";

const MARKUP = `Is the <b>cube</b> red & "large"?</text><script>window.ran = 1</script>`;

describe("sharing", () => {
  const open = site();
  const shownStep = (page) => page.locator(".stage .tag").first().textContent();

  it("restores scene, question, models and step from the link, and goes Back and Forward", async (test) => {
    const page = await open(test);
    await answerTo(page);
    await button(page, "Scene 6").click();
    await answerTo(page);
    await page.getByLabel("Compare with").selectOption("snmn");
    await ask(page, MARKUP);
    const answer = await answerTo(page, MARKUP);
    await page.getByTestId("step").first().click();
    await button(page, "Share").click();
    await page.goto(await page.getByRole("textbox", { name: "Link" }).inputValue());
    assert.equal(await answerTo(page, MARKUP), answer);
    assert.equal(await shownStep(page), "SNMN-Caps, step 1");
    assert.equal(await page.getByRole("textbox", { name: "Question" }).inputValue(), MARKUP);
    assert.equal(await page.getByRole("heading", { name: "SNMN cannot tell" }).count(), 1);
    assert.equal(await page.locator("main script, .words b").count(), 0);

    for (let entry = 0; entry < 4 && parameter(page, "scene") !== "1"; entry++) {
      await page.goBack();
      await answerTo(page);
    }
    assert.equal(await answerTo(page, "What color is the cube to the right of the red cylinder?"), "yellow");
    await page.goForward();
    assert.equal(await answerTo(page, "What shape is the large rubber thing?"), "cube");
  });

  it("opens a damaged link on the default view, with a message", async (test) => {
    const page = await open(test);
    for (const [query, cause] of [
      ["?scene=99&q=Is there a cube?", /gallery/],
      ["?scene=made.AQIDBAUG", /damaged or cut short/],
      ["?scene=upload", /uploaded/],
      ["?model=<img src=x>", /no model called.*<img src=x>/],
      ["?scene=2&alpha=NaN", /alpha is not from/],
      ["?model=iep&edit=99.red", /step 99/i],
      ["?lesson=missing", /cannot load the lesson “missing”/i],
    ]) {
      await page.goto(new URL(query, page.url()).href);
      assert.equal(await answerTo(page), "yellow", query);
      assert.match(await alert(page), cause);
    }
  });

  it("says that a link leaves an upload out, and finds the upload again on Back", async (test) => {
    const page = await open(test, { query: "?q=What color is the large cube?" });
    await upload(page, cubeScene("green"));
    assert.equal(await answerTo(page), "green");
    await button(page, "Share").click();
    await page.getByText("The link leaves out your image").waitFor();
    await page.keyboard.press("Escape");
    await button(page, "Scene 1").click();
    assert.equal(await answerTo(page), "yellow");
    await page.goBack();
    assert.equal(await answerTo(page, "What color is the large cube?"), "green");
  });

  it("exports the figure and the trace that the command line gives, with text as text", async (test) => {
    const page = await open(test);
    const files = { "scene.png": cubeScene("red") };
    await upload(page, files["scene.png"]);
    await ask(page, MARKUP);
    const answer = await answerTo(page, MARKUP);
    await button(page, "Share").click();
    const figure = (name) => commandLine(["ask", "scene.png", MARKUP, "--backend", "cpu", "--figure", name], files, name);

    const svg = String(await saved(page, button(page, "Steps as SVG")));
    assert.equal(svg, String(figure("steps.svg")));
    const inspect = (svg) => {
      const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
      return [parsed.querySelector("title").textContent, parsed.querySelectorAll("script, b, parsererror").length];
    };
    assert.deepEqual(await page.evaluate(inspect, svg), [MARKUP, 0]);

    // Two renderers draw the PNGs, so they agree closely but not exactly.
    const meanDifference = async (pngs) => {
      const pixels = async (png) => {
        const image = await createImageBitmap(await new Response(Uint8Array.from(atob(png), (c) => c.charCodeAt(0))).blob());
        const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
        canvas.drawImage(image, 0, 0);
        return canvas.getImageData(0, 0, image.width, image.height).data;
      };
      const [ours, theirs] = await Promise.all(pngs.map(pixels));
      return ours.length === theirs.length ? ours.reduce((sum, value, i) => sum + Math.abs(value - theirs[i]), 0) / ours.length : 255;
    };
    const pngs = [await saved(page, button(page, "Steps as PNG")), figure("steps.png")];
    const difference = await page.evaluate(meanDifference, pngs.map((png) => png.toString("base64")));
    test.diagnostic(`the PNGs differ by ${difference.toFixed(2)} of 255`);
    assert.ok(difference < 5);

    const trace = JSON.parse(await saved(page, button(page, "Trace as JSON")));
    assert.deepEqual([trace.answer, trace.steps.length], [answer, 9]);
  });

  it("presents in large type, driven by a clicker", async (test) => {
    const page = await open(test, { device: { viewport: { width: 1920, height: 1080 } } });
    await answerTo(page);
    const size = () => page.evaluate(() => parseFloat(getComputedStyle(document.body).fontSize));
    const normal = await size();
    await button(page, "Present").click();
    assert.ok((await size()) > 1.3 * normal);
    await page.keyboard.press("PageUp");
    assert.equal(await shownStep(page), "SNMN-Caps, step 3");
    assert.equal(parameter(page, "mode"), "present");
    await page.keyboard.press("Escape");
    assert.equal(await size(), normal);
  });

  it("embeds in another page, without the chosen controls", async (test) => {
    const page = await open(test, { query: "?scene=6" });
    await answerTo(page);
    await button(page, "Share").click();
    await page.getByRole("checkbox", { name: "Images, editor" }).uncheck();
    const code = await page.getByRole("textbox", { name: "Embed code" }).inputValue();
    await page.route("**/course.html", (route) => route.fulfill({ contentType: "text/html", body: code }));
    await page.goto(new URL("course.html", page.url()).href);
    const frame = page.frameLocator("iframe");
    assert.equal(await answerTo(frame), "cube");
    const shown = [frame.getByLabel("Compare with"), button(frame, "Scene 1"), button(frame, "Lessons"), button(frame, "Ask"), button(frame, "Play")];
    assert.deepEqual(await Promise.all(shown.map((control) => control.isVisible())), [false, false, false, true, true]);
  });
});
