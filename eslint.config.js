import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import globals from "globals";
import ts from "typescript-eslint";

export default [
  // The TypeScript SDK has rules of its own, which need its packages.
  { ignores: ["build*/", "console/gen/", "sdk/typescript/", "**/.venv/"] },
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2022, globals: globals.nodeBuiltin },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  ...ts.config({
    files: ["console/src/**/*.{ts,tsx}"],
    extends: [ts.configs.recommendedTypeChecked, hooks.configs["recommended-latest"]],
    languageOptions: { parserOptions: { projectService: true } },
  }),
  {
    files: ["console/src/{lib,ui,views,portal}/**/*.{ts,tsx}"],
    rules: {
      "no-restricted-imports": [
        "error",
        { patterns: [{ group: ["**/operator/*"], message: "The portal holds no operator code." }] },
      ],
    },
  },
  // Functions that these tests hand to Playwright run in the page.
  { files: ["tests/console/*.js"], languageOptions: { globals: globals.browser } },
];
