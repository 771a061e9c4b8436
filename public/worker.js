// Runs the page's own wasm module. src/web/runtime/worker.rs is the page's side, and describes the messages.

/** @type {Promise<{perform: (job: Uint8Array, file: Uint8Array) => Uint8Array, encode_photo: (job: Uint8Array, pieces: Blob[], report: (share: number) => void) => Promise<Uint8Array>} | null> | undefined} */
let loading;

/**
 * @param {string} glue
 * @param {WebAssembly.Module} module
 */
async function load(glue, module) {
  const bindings = await import(glue);
  await bindings.default({ module_or_path: module });
  return bindings;
}

self.addEventListener("message", async ({ data: [glue, module, job, file], ports: [port] }) => {
  loading ??= load(glue, module).catch(() => null);
  const bindings = await loading;
  /** @param {unknown} error */
  const fail = (error) => port.postMessage(error instanceof WebAssembly.RuntimeError ? "the browser may have too little memory for it" : String(error));
  /** @param {Uint8Array} result */
  const reply = ({ buffer }) => port.postMessage(buffer, [buffer]);
  try {
    if (!bindings) port.postMessage(null);
    else if (Array.isArray(file)) {
      // A trap in an asynchronous function rejects no promise.
      self.addEventListener("error", (event) => (event.preventDefault(), fail(event.error)));
      reply(await bindings.encode_photo(job, file, (share) => port.postMessage(share)));
    } else {
      const bytes = new Uint8Array(await file?.arrayBuffer());
      reply(bindings.perform(job, bytes));
      // A closed port frees what it is handed, long before the garbage collector would.
      port.close();
      port.postMessage(null, [job.buffer, bytes.buffer]);
    }
  } catch (error) {
    fail(error);
  }
});
