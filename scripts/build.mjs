import { existsSync, readdirSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";

// Each file in src/entries is a bundle of its own, so that a command parses only the code it runs.
const entryPoints = readdirSync("src/entries").map((file) => `src/entries/${file}`);

const lazyEntries = {
  name: "lazy-entries",
  setup(bundler) {
    bundler.onResolve({ filter: /\/entries\/[\w-]+\.ts$/ }, ({ path, kind }) =>
      kind === "dynamic-import"
        ? { path: `./${basename(path, ".ts")}.cjs`, external: true }
        : undefined,
    );
  },
};

if (existsSync("dist")) rmSync("dist", { recursive: true });
await build({
  entryPoints,
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  bundle: true,
  minify: true,
  platform: "node",
  format: "cjs",
  target: "node20",
  mainFields: ["module", "main"],
  // `import()` becomes `require()`, which keeps Node's slower ES module loader asleep.
  supported: { "dynamic-import": false },
  define: { "import.meta.filename": "__filename" },
  external: ["bindings", "bufferutil", "utf-8-validate"],
  plugins: [lazyEntries],
  logLevel: "warning",
});
