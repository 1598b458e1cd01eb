import { cpSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { renewBytecode } from "../bin/bundle.js";
import { writeConfigSchema } from "./config-schema.mjs";

// Each file in src/main is a bundle. So is each library that few runs need.
const LIBRARIES = ["pino", "openai", "undici", "smol-toml", "fzstd"];
const entryPoints = Object.fromEntries([
  ...readdirSync("src/main").map((file) => [basename(file, ".ts"), `./src/main/${file}`]),
  ...LIBRARIES.map((name) => [name, name]),
]);

const otherBundles = {
  name: "other-bundles",
  setup(bundler) {
    bundler.onResolve({ filter: /^(\.\/)?[\w-]+(\.ts)?$/ }, ({ path, kind, resolveDir }) => {
      const isEntry = basename(resolveDir) === "main" && path.startsWith("./");
      const isBundle = kind !== "entry-point" && (isEntry || LIBRARIES.includes(path));
      return isBundle ? { path: `./${basename(path, ".ts")}.cjs`, external: true } : undefined;
    });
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

// `which` loads Node's promised file API, which takes a hook 2 ms, for a function that we never call.
const noPromisedStat = {
  name: "no-promised-stat",
  setup(bundler) {
    bundler.onResolve({ filter: /fs\/promises$/ }, ({ importer }) =>
      importer.includes("isexe") ? { path: "node:fs", external: true } : undefined,
    );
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
  plugins: [otherBundles, sharedData, noPromisedStat],
  logLevel: "warning",
});
renewBytecode();
await writeConfigSchema("dist/config.schema.json");
