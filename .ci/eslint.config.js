import css from "@eslint/css";
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "**/node_modules/"] },
  { files: ["**/*.js"], ...js.configs.recommended },
  { files: ["crates/console/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["crates/testkit/**/*.js"], languageOptions: { globals: globals.node } },
  {
    files: ["**/*.css"],
    language: "css/css",
    ...css.configs.recommended,
    rules: {
      ...css.configs.recommended.rules,
      // A tone's class sets a variable that other rules read.
      "css/no-invalid-properties": ["error", { allowUnknownVariables: true }],
      // The console is for current browsers.
      "css/use-baseline": "off",
    },
  },
];
