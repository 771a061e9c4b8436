/** @type {(times: number[], share: number) => number} */
export const quantile = (times, share) => times.toSorted((a, b) => a - b)[Math.ceil(share * times.length) - 1];

/** @type {(number: number) => number} */
export const rounded = (number) => Number(number.toPrecision(3));

/** @type {(pair: number[]) => Record<string, number>} */
export const beside = ([own, other]) => ({ Reasonscope: rounded(own), "onnxruntime-web": rounded(other), ratio: rounded(other / own) });
