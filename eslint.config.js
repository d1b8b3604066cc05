import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-unused-vars": ["error", { argsIgnorePattern: "^_" }], "max-len": ["error", { code: 180 }] } },
  {
    files: ["analyzer/html/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      // Names and arguments are untrusted, and must stay text.
      "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "outerHTML" }, { property: "insertAdjacentHTML" }],
    },
  },
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
