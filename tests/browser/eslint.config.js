import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  // Functions passed to page.evaluate run in the browser.
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: ["public/service_worker.js"], languageOptions: { sourceType: "script", globals: globals.serviceworker } },
];
