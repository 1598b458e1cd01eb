import { cpSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { writeBytecode } from "../bin/bundle.js";

// Each file in src/main is a bundle of its own, so that a command parses only the code it runs.
const entryPoints = readdirSync("src/main").map((file) => `src/main/${file}`);

const lazyEntries = {
  name: "lazy-entries",
  setup(bundler) {
    bundler.onResolve({ filter: /\/main\/[\w-]+\.ts$/ }, ({ path, kind }) =>
      kind === "dynamic-import"
        ? { path: `./${basename(path, ".ts")}.cjs`, external: true }
        : undefined,
    );
  },
};

// The scorer's model ships once, however many bundles use it.
const sharedData = {
  name: "shared-data",
  setup(bundler) {
    bundler.onResolve({ filter: /\.generated\.json$/ }, ({ path, resolveDir }) => {
      cpSync(join(resolveDir, path), join("dist", basename(path)));
      return { path: `./${basename(path)}`, external: true };
    });
  },
};

rmSync("dist", { recursive: true, force: true });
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
  plugins: [lazyEntries, sharedData],
  logLevel: "warning",
});
writeBytecode();
