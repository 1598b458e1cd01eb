const fs = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

const DIST = join(__dirname, "..", "dist");
const modules = new Map();

/** Like `require` for a file in dist, but with the bytecode that lies beside it. */
function load(file) {
  const path = join(DIST, file);
  if (path.endsWith(".json")) return require(path);
  if (!modules.has(path)) {
    const module = { exports: {} };
    const find = (id) => (id.startsWith("./") ? load(id) : require(id));
    compile(path, bytecodeOf(path) ?? rebuild(path)).runInThisContext()(
      module,
      module.exports,
      find,
      path,
    );
    modules.set(path, module.exports);
  }
  return modules.get(path);
}

/** Throws unless the launchers and every file that they may come to need are whole. */
function loadAll(file = "launch.cjs") {
  if (Object.keys(load(file)).length === 0) throw new Error(`${file} is empty.`);
  if (file.endsWith(".json")) return;
  const source = fs.readFileSync(join(DIST, file), "utf8");
  for (const [, other] of source.matchAll(/require\("\.\/([\w.-]+\.(?:cjs|json))"\)/g)) {
    if (!modules.has(join(DIST, other))) loadAll(other);
  }
}

/** Compiling costs a hook more than running does, so it is done ahead, for this very Node. */
function renewBytecode() {
  for (const file of fs.readdirSync(DIST).filter((name) => name.endsWith(".cjs"))) {
    const path = join(DIST, file);
    const bytecode = bytecodeOf(path);
    if (!bytecode || compile(path, bytecode, `${path}.old`).cachedDataRejected) rebuild(path);
  }
}

/** Bytecode is only a cache. Where the package is read-only, start-up is slower without it. */
function rebuild(path) {
  try {
    fs.accessSync(DIST, fs.constants.W_OK);
    const { setFlagsFromString } = require("node:v8");
    setFlagsFromString("--no-lazy");
    const script = compile(path);
    setFlagsFromString("--lazy");
    fs.writeFileSync(`${path}.${process.pid}`, script.createCachedData());
    fs.renameSync(`${path}.${process.pid}`, `${path}.bytecode`);
  } catch {}
}

function bytecodeOf(path) {
  try {
    return fs.readFileSync(`${path}.bytecode`);
  } catch {
    return undefined;
  }
}

// V8 ignores bytecode that another Node made, and compiles the source as usual.
// A trial goes by another name, or V8 would reuse its half-compiled result for the new bytecode.
function compile(path, cachedData, filename = path) {
  const source = `(function(module,exports,require,__filename){${fs.readFileSync(path, "utf8")}\n})`;
  return new Script(source, { filename, cachedData });
}

module.exports = { load, loadAll, renewBytecode };
