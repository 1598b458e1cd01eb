import { expect, test } from "vitest";
import { checkPassed } from "../../src/agents/shell/outcome.ts";
import { workOf } from "../../src/agents/shell/work.ts";

const asCodex = (line) => workOf(`/bin/bash -lc '${line.replaceAll("'", `'"'"'`)}'`);
const lines = (text) => text.split(/\s*[·\n]\s*/);

test.each(
  Object.entries({
    test: `npm test · npm t · pnpm -F api run test:unit · yarn workspace web test · bun test · deno test
      npx -y vitest@4 run a.test.ts · ./node_modules/.bin/jest · node --test · pytest -x -k slow
      uv run --with x python -m pytest · poetry run pytest · python manage.py test · tox -e py312
      cargo +nightly test · cargo nextest run · go test ./... · ./gradlew :app:testDebugUnitTest
      mvn -q clean verify · dotnet test · bundle exec rspec · bin/rails test · vendor/bin/phpunit
      php artisan test · mix test · swift test · make -C lib -j 8 test · ./scripts/run-tests.sh
      cd api && CI=1 timeout 60 npm test 2>&1 | tail -20 · (cd a; env -u X nice -n 5 ctest)
      time npx playwright test · bash -c "flutter test" · npm test -- --watchAll=false`,
    build: `npm run build · npm run build:dev · make · make -j8 · cargo build --release · go build .
      cmake --build out · gcc a.c · mvn install · ./gradlew assemble · docker compose build
      npx next build · zig build · xcodebuild -scheme A`,
    types: "npx tsc --noEmit · npm run type-check · python3 -m mypy . · pnpm exec vue-tsc",
    lint: "npm run lint · npx biome check . · ruff check · cargo clippy · go vet · prettier --check .",
  }),
)("a check of the kind %s is known behind its wrappers, and is waited for", (kind, text) => {
  const misread = lines(text).filter((line) => {
    const { check, isSlow, edited } = asCodex(line);
    return check?.kinds.join() !== kind || !isSlow || edited;
  });
  expect(misread).toEqual([]);
});

test("installs and CI watches are waited for, but are no checks", () => {
  const text = `npm ci · yarn · pnpm add zod · pip install -r r.txt · uv pip install x · uv sync
    go mod download · bundle install · sudo apt-get install -y jq · gh run watch 1 · gh pr checks 2 --watch`;
  expect(lines(text).filter((line) => asCodex(line).check || !asCodex(line).isSlow)).toEqual([]);
});

test("servers, watchers and all other commands are neither checks nor waited for", () => {
  const text = `npm run dev · npm start · npm run test:watch · npm test -- --watch · npx tsc -w · vite
    npx vitest watch · jest --watchAll · cargo watch -x test · cargo run · go run . · dotnet watch test
    python manage.py runserver · python -m http.server · docker compose up · webpack serve · make serve
    ./gradlew build bootRun · ./gradlew -t test · npx playwright test --ui · npm test & · nodemon
    rg test · grep -r "npm test" . · test -f a · echo npm test · cat build.sh · git checkout test
    tsc --version · command -v pytest · node server.js · tail -f build.log · sleep 100 · "`;
  expect(lines(text).filter((line) => asCodex(line).check || asCodex(line).isSlow)).toEqual([]);
  const thenServes = lines("npm i && npm run dev · make && ./app · npm run build && node s.js");
  expect(thenServes.filter((line) => asCodex(line).isSlow)).toEqual([]);
});

test.each([
  ["sed -i 's/a/b/' a.js b.js", ["a.js", "b.js"]],
  ["sed -i '' -e s/a/b/ -e s/c/d/ a.js", ["a.js"]],
  ["perl -pi -e 's/a/b/' a.pl", ["a.pl"]],
  ["cat > a.py <<'EOF'\nnpm test\nEOF", ["a.py"]],
  ["echo x | tee -a a.txt", ["a.txt"]],
  ["python3 - <<EOF\nPath('a').write_text('x')\nEOF", []],
  ["rg -l a | xargs sed -i s/a/b/", []],
  ["git apply fix.diff", []],
  ["mv a.js b.js", []],
  ["sed -n 1,5p a.js", undefined],
  ["npm test > results.txt 2>&1", undefined],
  ["npm test | tee results.txt", undefined],
  ["rg a > /tmp/found 2>/dev/null", undefined],
  ["rm -rf dist && npm run build", undefined],
  ["python3 -c 'print(open(\"a\").read())'", undefined],
])("%j edits %j", (line, files) => {
  expect(asCodex(line).edited).toEqual(files);
});

test.each([
  ["npm test", 1, "", false],
  ["npm test", 0, "error: expected by this test", true],
  ["npm test", 127, "npm: not found", undefined],
  ["npm test", 130, "", undefined],
  ["npm test | tail", 0, "Tests  2 failed | 5 passed", false],
  ["cargo test || true", 0, "test result: ok. 5 passed; 0 failed", true],
  ["tsc; echo $?", 0, "a.ts(1,1): error TS2339: No.", false],
  ["go test ./... | grep FAIL", 1, "", true],
  ["rg -q old && npm test", 1, "", true],
  ["set -o pipefail; make | tail", 2, "", false],
])("%j with exit code %i and %j has passed: %j", (line, code, output, passed) => {
  expect(checkPassed(asCodex(line), code, output)).toBe(passed);
});
