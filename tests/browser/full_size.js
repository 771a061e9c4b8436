// The paper's full sizes with random weights, and the ResNet-50 that they read through.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fetched } from "./encoder.js";
import { ROOT } from "./harness.js";

/** Where the second of the two parts that `reasonscope fetch resnet50` keeps begins in the file. */
const SECOND_PART = 8_263_888;

/** @type {(model: string, ...options: string[]) => Buffer} */
export function untrained(model, ...options) {
  const cwd = mkdtempSync(join(tmpdir(), "reasonscope-"));
  const run = (...args) => execFileSync(join(ROOT, "target/release/reasonscope"), args, { cwd, stdio: "pipe" });
  run("generate", "--out", "data", "--scenes", "4", "--questions", "0");
  run("train", model, "--data", "data", "--out", ".", ...options, "--stop-at", "0");
  const file = readFileSync(join(cwd, `${model}.safetensors`));
  rmSync(cwd, { recursive: true });
  return file;
}

/** timm's file as far as `layer3`, with zeros for its classifier. @type {() => Buffer} */
export const resnet50 = () => fetched("resnet50", SECOND_PART);
