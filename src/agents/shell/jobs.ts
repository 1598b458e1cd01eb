import { words } from "./arguments.ts";
import { withoutOptions } from "./commands.ts";

export type CheckKind = "test" | "build" | "types" | "lint";

/** `fetch` is an install or a CI watch: slow, but its failure says nothing of an edit. */
interface Job {
  kind: CheckKind | "fetch" | "endless";
  args: string[];
}

/** What kind of job a command is, if any: by its program, or by the task that a runner is given. */
export function jobOf([program = "", ...args]: string[]): Job | undefined {
  if (args.some((arg) => ASKS_ONLY.test(arg))) return undefined;
  if (CI_WATCH.test([program, ...args].join(" "))) return { kind: "fetch", args };
  const job = namedJob(program, args);
  const watches =
    args.some((arg) => ENDLESS_FLAG.test(arg)) ||
    (args.includes("-w") && SHORT_WATCH.has(program)) ||
    (program.startsWith("gradle") && args.includes("-t"));
  return job && watches ? { kind: "endless", args } : job;
}

const ASKS_ONLY = /^--(help|version|list|dry-run|collect-only|init|showConfig)$/;
const CI_WATCH = /^(gh run watch|gh pr checks.* --watch|glab ci status.* --live)\b/;
const ENDLESS_FLAG =
  /^--(watch(All|-path|-files)?|continuous|ui|serve|looponfail|pdb|inspect-brk|interactive|file-watch)(=(?!false).*)?$/;
const SHORT_WATCH = new Set(words("tsc vitest mocha ava rollup webpack pyright vite swc"));

const table = (kinds: Partial<Record<Job["kind"], string>>): Map<string, Job["kind"]> =>
  new Map(
    Object.entries(kinds).flatMap(([kind, names]) =>
      words(names).map((name) => [name, kind as Job["kind"]] as const),
    ),
  );

const PROGRAMS = table({
  test: `pytest py.test unittest nose2 tox nox jest vitest mocha ava tap jasmine rspec phpunit pest
    ctest bats gotestsum prove busted behave cucumber`,
  build: `gcc g++ cc c++ clang clang++ javac kotlinc rustc swiftc ghc ninja msbuild xcodebuild
    webpack rollup esbuild tsup compileall py_compile sphinx-build latexmk pdflatex build`,
  types: "tsc tsgo vue-tsc svelte-check mypy pyright basedpyright pyre phpstan psalm srb dialyzer",
  lint: `eslint oxlint stylelint flake8 pylint rubocop golangci-lint staticcheck shellcheck hadolint
    swiftlint ktlint phpcs clang-tidy markdownlint yamllint actionlint tflint pre-commit`,
  endless: `nodemon watch watchexec entr uvicorn gunicorn http.server http-server serve live-server
    webpack-dev-server ptw air`,
});

/** Programs whose operands name a task, a script or a subcommand. */
const RUNNERS = new Set(
  words(`npm pnpm yarn bun deno make gmake just task rake mise turbo nx lerna cargo go dotnet mvn
    mvnw gradle gradlew sbt mix rebar3 lein stack cabal dune swift zig dart flutter bazel bazelisk
    buck2 meson composer bundle gem pip pip3 uv poetry pipenv pdm hatch conda apt apt-get brew pod
    next nuxt vite astro ng playwright cypress biome ruff rails artisan manage.py docker podman
    docker-compose terraform hugo jekyll mkdocs forge`),
);
const INTERPRETER = /^(python[\d.]*|py|node|tsx|ts-node|ruby|php|perl)$/;
const FORMATTERS = new Set(words("prettier black isort rustfmt"));

/** In order: `test:watch` never ends, and `build:test` is a test. */
const TASKS: [Job["kind"], RegExp][] = [
  ["endless", /^(dev|serve|server|runserver|start|watch|preview|storybook|up|open|ui|bootrun)$/],
  ["types", /^(typecheck|types?|tsc|mypy)$/],
  ["lint", /^(lint|clippy|vet|analyze|credo|eslint|validate)$/],
  ["test", /^(tests?|t|specs?|e2e|nextest|runtests?|unittests?|coverage|verify)$/],
  ["lint", /^check$/],
  ["build", /^(build|compile|assemble|package|all)$/],
  ["fetch", /^(install|i|ci|add|sync|restore|fetch|download|tidy|update|upgrade|pull|get)$/],
];

function namedJob(program: string, args: string[]): Job | undefined {
  const operands = withoutOptions(args, program);
  const kind = PROGRAMS.get(program);
  if (kind) {
    const isEndless = /^(watch|dev|serve)$/.test(operands[0] ?? "");
    return { kind: isEndless ? "endless" : kind, args };
  }
  if (RUNNERS.has(program)) return taskOf(program, operands);
  if (program === "cmake") return { kind: "build", args: [] };
  if (FORMATTERS.has(program)) return args.includes("--check") ? { kind: "lint", args } : undefined;
  if (INTERPRETER.test(program)) {
    if (args.includes("--test")) return { kind: "test", args };
    const [script, ...rest] = args.some((arg) => /^-[cep]$/.test(arg)) ? [] : operands;
    return script ? namedJob(script.replace(/^.*[/\\]/, ""), rest) : undefined;
  }
  // A project's own script, such as run-tests.sh or test_parser.py.
  const byName = /\.(sh|py|[cm]?[jt]s|rb|ps1)$/.test(program) ? kindOfTask(program) : undefined;
  return byName && { kind: byName, args: [program, ...args] };
}

function taskOf(program: string, [task, ...rest]: string[]): Job | undefined {
  if (task === undefined) {
    if (/make$/.test(program)) return { kind: "build", args: [] };
    if (program === "vite") return { kind: "endless", args: [] };
    return program === "yarn" ? { kind: "fetch", args: [] } : undefined;
  }
  if (
    task === "run" &&
    /^(cargo|go|dotnet|swift|zig|dart|flutter|docker|podman|bazel)$/.test(program)
  ) {
    return { kind: "endless", args: [] };
  }
  if (task === "run" && program === "cypress") return { kind: "test", args: rest };
  if (task === "workspace") return taskOf(program, withoutOptions(rest.slice(1), program));
  if (/^(run|run-script|run-many|task|clean|compose|pip|mod|pub|exec)$/.test(task)) {
    return taskOf(program, withoutOptions(rest, program));
  }
  // Maven's `install` is a whole build, and `./gradlew build bootRun` ends in a server.
  if (/^mvn/.test(program) && task === "install") return { kind: "build", args: [] };
  const kind = kindOfTask(task) ?? PROGRAMS.get(task);
  const takesMany = /^(g?make|gradlew?|mvnw?|rake|sbt|just)$/.test(program);
  const serves =
    takesMany && rest.some((arg) => /^(\S+:|boot|~)?(run|serve|dev|start)$/i.test(arg));
  return kind && { kind: serves || task.startsWith("~") ? "endless" : kind, args: rest };
}

function kindOfTask(name: string): Job["kind"] | undefined {
  const parts = name.split(/[^A-Za-z\d]|(?<=[a-z])(?=[A-Z])/).map((part) => part.toLowerCase());
  // A build for development ends; only its watcher does not.
  const named = parts.includes("build") ? parts.filter((part) => part !== "dev") : parts;
  return TASKS.find(([, task]) => named.some((part) => task.test(part)))?.[0];
}
