// Runs in a page before its own scripts, and counts what the page does.

export function instrument() {
  window.counted = { dispatches: 0, made: 0, gpuBytes: 0, peakGpuBytes: 0, longTasks: [] };
  new PerformanceObserver((list) => window.counted.longTasks.push(...list.getEntries())).observe({ type: "longtask" });
  new MutationObserver(() => {
    if (document.querySelector("[data-testid=answer][data-question]")) window.answeredAt ??= performance.now();
  }).observe(document, { subtree: true, attributeFilter: ["data-question"] });
  if (!window.GPUDevice) return;

  /** @type {(owner: Function, method: string, note: (result: any, target: any) => void) => void} */
  const after = ({ prototype }, method, note) => {
    const original = prototype[method];
    prototype[method] = function (...given) {
      const result = original.apply(this, given);
      note(result, this);
      return result;
    };
  };
  after(GPUComputePassEncoder, "dispatchWorkgroups", () => window.counted.dispatches++);
  for (const method of ["createBuffer", "createBindGroup", "createComputePipeline"]) after(GPUDevice, method, () => window.counted.made++);
  after(GPUBuffer, "destroy", (_, buffer) => (window.counted.gpuBytes -= buffer.size));
  after(GPUDevice, "createBuffer", (buffer) => {
    window.counted.gpuBytes += buffer.size;
    window.counted.peakGpuBytes = Math.max(window.counted.peakGpuBytes, window.counted.gpuBytes);
  });
}
