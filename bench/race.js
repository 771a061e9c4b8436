// Times the same call in several pages.

import assert from "node:assert/strict";
import { quantile } from "./figures.js";

// 6 to 35 words, and 18 on average, like CLEVR's.
export const QUESTIONS = [
  "Is there a small red cylinder behind the large yellow thing, on the left of the blue ball?",
  "What color is the big cube?",
  "How many shiny things are either small cubes or spheres behind the cylinder?",
  "Are there more rubber things in front of the blue ball than large metal cubes that are behind the red cylinder?",
  "There is a thing that is on the right side of the red cylinder and in front of the big blue ball; is it the same size as the cube left of the red cylinder?",
  "What is the material of the object that has the same shape as the yellow thing?",
];
const TOLERANCE = 1e-3;

/** Calls a method of the page's probe once, and says what that took. */
function time(page, method, round) {
  const call = async ([method, question]) => {
    const [start, before] = [performance.now(), window.counted.dispatches];
    await window.probe[method](question);
    return { milliseconds: performance.now() - start, dispatches: window.counted.dispatches - before };
  };
  return page.evaluate(call, [method, QUESTIONS[round % QUESTIONS.length]]);
}

/** The pages take turns, so that a change in the machine's load falls on them all. */
export async function race(pages, method, rounds, warmUps = QUESTIONS.length) {
  const laps = pages.map(() => []);
  // The first pass lets the peer compile its shaders for every length of question.
  for (let round = 0; round < warmUps + rounds; round++) {
    for (const [place, page] of pages.entries()) {
      const lap = await time(page, method, round);
      if (round >= warmUps) laps[place].push(lap);
    }
  }
  return laps.map((own) => {
    const times = own.map((lap) => lap.milliseconds);
    return { median: quantile(times, 0.5), p95: quantile(times, 0.95), dispatches: Math.max(...own.map((lap) => lap.dispatches)) };
  });
}

/** Fails unless two pages' probes give the same numbers at every stage. Returns the largest difference, which for a number over one is a share of it. */
export async function assertAgreement([ours, peer], questions = QUESTIONS) {
  let largest = 0;
  for (const call of [["encoder"], ["capsules"], ...questions.map((question) => ["reasoner", question])]) {
    const numbers = (page) => page.evaluate(async ([method, question]) => (await window.probe[method](question)).flatMap((part) => [...part]), call);
    const [got, expected] = [await numbers(ours), await numbers(peer)];
    assert.equal(got.length, expected.length);
    largest = got.reduce((largest, value, index) => Math.max(largest, Math.abs(value - expected[index]) / Math.max(1, Math.abs(value))), largest);
    assert.ok(largest < TOLERANCE, `${call} differs by ${largest}`);
  }
  return largest;
}
