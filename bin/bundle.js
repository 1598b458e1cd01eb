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
    compile(path, bytecodeOf(path)).runInThisContext()(module, module.exports, find, path);
    modules.set(path, module.exports);
  }
  return modules.get(path);
}

/** Compiling costs a hook more than running does, so it is done ahead, for this very Node. */
function writeBytecode() {
  const { setFlagsFromString } = require("node:v8");
  for (const file of fs.readdirSync(DIST).filter((name) => name.endsWith(".cjs"))) {
    const path = join(DIST, file);
    setFlagsFromString("--no-lazy");
    const script = compile(path);
    setFlagsFromString("--lazy");
    fs.writeFileSync(`${path}.${process.pid}`, script.createCachedData());
    fs.renameSync(`${path}.${process.pid}`, `${path}.bytecode`);
  }
}

/** For a package that another Node built. Where it is read-only, start-up is only slower. */
function renewBytecode() {
  const path = join(DIST, "hook.cjs");
  try {
    if (compile(path, bytecodeOf(path)).cachedDataRejected) writeBytecode();
  } catch {}
}

const bytecodeOf = (path) => fs.readFileSync(`${path}.bytecode`);

// V8 ignores bytecode that another Node made, and compiles the source as usual.
function compile(path, cachedData) {
  const source = `(function(module,exports,require,__filename){${fs.readFileSync(path, "utf8")}\n})`;
  return new Script(source, { filename: path, cachedData });
}

module.exports = { load, renewBytecode, writeBytecode };
