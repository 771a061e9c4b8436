// What networks, hosts and GPUs really do to a page. docs/reference.md lists the faults.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { alert, answerTo, ask, button, commandLine, cubeScene, drop, saved, site, upload } from "./harness.js";
import { instrument } from "./instruments.js";

const backend = (page) => page.getByTestId("backend").textContent();

describe("hosts", () => {
  const open = site();

  it("answers on plain HTTP, and says what HTTPS would add", async (test) => {
    const page = await open(test, { isInsecure: true, device: { serviceWorkers: "allow" } });
    assert.equal(await page.evaluate(() => isSecureContext), false);
    assert.equal(await answerTo(page), "yellow");
    assert.match(await backend(page), /on the CPU.*HTTPS/);
    await page.getByTestId("offline").filter({ hasText: "HTTPS" }).waitFor();
  });

  it("loads wasm of the wrong type, and recovers from a web page served in place of weights", async (test) => {
    const prepare = async (page) => {
      await page.route("**/*.wasm", async (route) => route.fulfill({ response: await route.fetch(), contentType: "text/plain" }));
      await page.route("**/encoder.safetensors", (route) => route.fulfill({ contentType: "text/html", body: "<!doctype html><h1>Log in</h1>", headers: { "cache-control": "max-age=9999" } }), { times: 1 });
    };
    const page = await open(test, { prepare });
    assert.match(await alert(page), /encoder\.safetensors: it is a web page/);
    await page.reload();
    assert.equal(await answerTo(page), "yellow");
  });

  it("says so when its own code cannot be loaded", async (test) => {
    const page = await open(test, { allowsErrors: true, prepare: (page) => page.route("**/*.wasm", (route) => route.fulfill({ status: 404 })) });
    assert.match(await alert(page), /could not be loaded.*Reload/);
  });
});

describe("what people bring", () => {
  const open = site();

  it("shows each corrected and unknown word, and calls a guess a guess", async (test) => {
    const page = await open(test, { query: "?q=What colr is teh weird cylinder?" });
    assert.equal(await answerTo(page), "red");
    const marked = (tag) => page.getByTestId("read-as").locator(tag).allTextContents();
    assert.deepEqual([await marked("ins"), await marked("s")], [["color", "the"], ["weird"]]);
    await ask(page, "Who is this?");
    await answerTo(page, "Who is this?");
    assert.equal(await page.getByRole("heading", { name: "cannot tell" }).count(), 1);
    assert.equal(await page.locator(".scores").isVisible(), false);
  });

  it("reads a screenshot with thin stripes just as the command line does", async (test) => {
    const page = await open(test, { query: "?q=What color is the cube?" });
    const screenshot = async (png) => {
      const canvas = new OffscreenCanvas(900, 500);
      const context = canvas.getContext("2d");
      context.fillStyle = "white";
      context.fillRect(0, 0, 900, 500);
      context.drawImage(await createImageBitmap(new Blob([new Uint8Array(png)])), 300, 100);
      context.fillStyle = "#0002";
      for (let x = 300; x < 780; x += 2) context.fillRect(x, 100, 1, 320);
      return [...new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer())];
    };
    const file = Buffer.from(await page.evaluate(screenshot, [...cubeScene("blue")]));
    await upload(page, file, "SCREENSHOT.JPG");
    assert.equal(await answerTo(page), "blue");
    await button(page, "Share").click();
    const figure = commandLine(["ask", "a.png", "What color is the cube?", "--backend", "cpu", "--figure", "a.svg"], { "a.png": file }, "a.svg");
    assert.equal(String(await saved(page, button(page, "Steps as SVG"))), String(figure));
    assert.deepEqual(JSON.parse(await saved(page, button(page, "Trace as JSON"))).frame, [300, 100, 480, 320]);
  });

  it("refuses a HEIC photo, an endless file and an endless question, and keeps its answer", async (test) => {
    const page = await open(test);
    await answerTo(page);
    const dropEndless = () => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File(Array(400).fill(new Blob([new Uint8Array(1e6)])), "film.png"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    };
    for (const [bring, cause] of [
      [() => drop(page, { "IMG_1.jpg": "\0\0\0\x18ftypheic\0\0\0\0mif1heic\0\0\0\0" }), /HEIC.*export it as JPEG/],
      [() => page.evaluate(dropEndless), /film\.png.*over 300 MB/],
      [() => ask(page, "cube ".repeat(2000)), /limit is 2000 characters/],
    ]) {
      await bring();
      assert.equal(await answerTo(page), "yellow");
      assert.match(await alert(page), cause);
    }
  });
});

describe("GPUs", () => {
  const open = site({ webgpu: true });

  it("goes on with the CPU if the device is refused", async (test) => {
    const refuse = () => (GPUAdapter.prototype.requestDevice = () => Promise.reject(new DOMException("no such limit", "OperationError")));
    const page = await open(test, { prepare: (page) => page.addInitScript(refuse) });
    assert.equal(await answerTo(page), "yellow");
    assert.match(await backend(page), /on the CPU: the GPU refused.*no such limit/s);
  });

  it("finishes an answer on the CPU if the device is lost in the middle of it", async (test) => {
    const loseOnDemand = () => {
      const { requestDevice } = GPUAdapter.prototype;
      const { mapAsync } = GPUBuffer.prototype;
      let device;
      GPUAdapter.prototype.requestDevice = async function (...options) {
        return (device = await requestDevice.apply(this, options));
      };
      GPUBuffer.prototype.mapAsync = function (...range) {
        const reading = mapAsync.apply(this, range);
        if (window.isDoomed) device.destroy();
        return reading;
      };
    };
    const page = await open(test, { prepare: (page) => page.addInitScript(loseOnDemand) });
    await answerTo(page);
    await page.evaluate(() => (window.isDoomed = true));
    await ask(page, "How many cubes are there?");
    assert.equal(await answerTo(page, "How many cubes are there?"), "2");
    assert.match(await backend(page), /on the CPU: the GPU/);
  });

  it("goes on with the CPU if a shader is broken, in a browser that reports no errors", async (test) => {
    const sabotage = () => {
      const { createShaderModule } = GPUDevice.prototype;
      Object.defineProperty(GPUDevice.prototype, "onuncapturederror", { set() {} });
      GPUDevice.prototype.createShaderModule = function (shader) {
        return createShaderModule.call(this, shader.label === "mac_read" ? { code: "?" } : shader);
      };
    };
    const page = await open(test, { prepare: (page) => page.addInitScript(sabotage) });
    await answerTo(page);
    assert.match(await backend(page), /on WebGPU/);
    await page.getByLabel("Model", { exact: true }).selectOption("mac");
    assert.equal(await answerTo(page), "yellow");
    assert.match(await backend(page), /on the CPU: the GPU refused to run the shaders/);
  });

  it("never shows a stale result while questions and models change rapidly, and its memory stays flat", async (test) => {
    const watch = () => {
      addEventListener("TrunkApplicationStarted", ({ detail }) => (window.wasmMemory = detail.wasm.memory));
    };
    const page = await open(test, { prepare: (page) => Promise.all([watch, instrument].map((script) => page.addInitScript(script))) });
    await answerTo(page);

    const run = async ({ count, isHurried }) => {
      const truths = [["How many cubes are there?", "2"], ["What color is the cylinder?", "red"], ["Is there a green ball?", "no"]];
      const [box, menu] = ["question", "model"].map((id) => document.getElementById(id));
      const shown = () => document.querySelector("[data-testid=answer][data-question]");
      const pause = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));
      const stale = [];
      let wanted;
      const check = () => {
        const now = shown() && [shown().dataset.question, shown().textContent, shown().previousElementSibling.textContent];
        if (now && String(now) !== String(wanted)) stale.push({ now, wanted });
      };
      const observer = new MutationObserver(check);
      observer.observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
      for (let turn = 0; turn < count; turn++) {
        if (isHurried) {
          menu.value = ["mac", "snmn-caps"][turn % 2];
          menu.dispatchEvent(new Event("change", { bubbles: true }));
        }
        wanted = [...truths[turn % 3], `${menu.selectedOptions[0].text} answers`];
        box.value = wanted[0];
        box.dispatchEvent(new Event("input", { bubbles: true }));
        box.form.requestSubmit();
        await pause(isHurried ? (turn * 37) % 150 : 0);
        while (!shown() && (!isHurried || turn === count - 1)) await pause(2);
      }
      observer.disconnect();
      return { stale, gpu: window.counted.gpuBytes, wasm: window.wasmMemory.buffer.byteLength };
    };
    assert.deepEqual((await page.evaluate(run, { count: 24, isHurried: true })).stale, []);

    const count = process.env.REASONSCOPE_THOROUGH ? 1000 : 30;
    const before = await page.evaluate(run, { count: 9 });
    const after = await page.evaluate(run, { count });
    test.diagnostic(`over ${count} questions: GPU ${before.gpu} to ${after.gpu} bytes, wasm ${before.wasm} to ${after.wasm}`);
    assert.match(await backend(page), /on WebGPU/);
    assert.deepEqual(after, { ...before, stale: [] });
  });
});
