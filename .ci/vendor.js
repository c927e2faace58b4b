// Copies Preact into the package. With --check it only fails if the copies differ from it.
import { readFileSync, writeFileSync } from "node:fs";

const COPIES = {
  "preact.js": "dist/preact.mjs",
  "hooks.js": "hooks/dist/hooks.mjs",
  LICENSE: "LICENSE",
};

for (const [name, source] of Object.entries(COPIES)) {
  const path = `src/linepatrol/web/static/vendor/${name}`;
  // A browser finds no package by its name, and the source maps are not shipped.
  const text = readFileSync(`node_modules/preact/${source}`, "utf8")
    .replace('from"preact"', 'from"./preact.js"')
    .replace(/\/\/# sourceMappingURL=.*\n?/, "");
  if (!process.argv.includes("--check")) writeFileSync(path, text);
  else if (readFileSync(path, "utf8") !== text) throw new Error(`${path} is not Preact's own.`);
}
