import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { shellFault } from "../../src/agents/shell/read-only.ts";

const lines = (text) => text.trim().split("\n");

test.each(
  lines(String.raw`
rg -n "foo|bar" src --glob '*.ts' | head -n 20
rg -n TODO src/*.ts
cd src && ls -la; pwd
sed -n '1,200p' src/a.ts
nl -ba a.ts | sed -n '10,20p;40,$p'
sed -E 's/[a-z]+/x/g' a.txt
find . -name '*.md' -not -path './node_modules/*' 2>/dev/null
git -C sub log --oneline -5 -- a.ts
git diff HEAD~1 --stat && git branch --show-current
cat "$HOME/notes" *.md | sort -u | uniq -c
wc -l $(git ls-files) 2>&1
awk -F, 'NR>=2 || NF==1 {print $1}' a.csv
(test -f a && printf '%s\n' yes) || true
jq .name < package.json`),
)("%s only reads", (line) => {
  expect(shellFault(line)).toBeUndefined();
});

test.each([
  ...lines(String.raw`
echo x > a
echo x >> a
echo x >& a
cat <> a
{ ls; } > a
ls | tee a
ls; rm a
ls & 
cat $(rm a)
cat "$(touch a)"
cat <(touch a)
echo $((x[$(touch a)]))
PAGER=rm git log
env rm a
./ls
bash -c ls
python3 -c 'open("a","w")'
ls() { rm a; }; ls
for PATH in .; do ls; done
sed -i s/a/b/ a
sed -ni p a
sed s/a/b/ a -i
sed 's/a/b/w out' a
sed '1e touch b' a
sed -e p -e 'w out' a
sed -ne 'w out' a
sed 's/[/]/x/w out' a
sed -f script a
awk '{print > "out"}' a
awk 'BEGIN{system("touch b")}'
awk '{print | "sh"}' a
awk -f script a
find . -delete
find . -exec rm {} +
find . -fprint out
find . -{name,delete}
find . \-delete
find . $'-delete'
sort -o out a
sort -ro out a
sort --out=out a
sort *
uniq a out
uniq a*
rg --pre rm x
rg x $(echo --pre=rm)
git checkout .
git -c core.pager=rm log
git diff --output=out
git grep -Orm x
git branch new
git stash
printf -v PATH .
test -v 'x[$(touch a)]'
tree -o out
ls 'unclosed`),
  "ls\nrm a",
  "cat `rm a`",
  "cat <<EOF\n$(rm a)\nEOF",
  "find . -del\\\nete",
  ["echo $", "{x:=$(touch a)}"].join(""),
])("%j is refused", (line) => {
  expect(shellFault(line)).toBeDefined();
});

test("no line that passes changes a file when bash runs it", () => {
  const folder = join(process.env.HOME, "project");
  fs.mkdirSync(folder);
  for (const name of ["a", "-i", "-delete", "-ob"])
    fs.writeFileSync(join(folder, name), "touch b\n");
  const snapshot = () =>
    fs.readdirSync(folder).map((name) => [name, fs.readFileSync(join(folder, name), "utf8")]);
  const before = snapshot();
  const program = fc.constantFrom(
    ..."cat echo sed sort uniq find awk printf test rm touch".split(" "),
  );
  const token = fc.constantFrom(
    ...`a b . p -n -e -i -o -u -- - * ./* a* ? -delete 'w b' s/t/x/ s/t/x/wb s/t/t/e {a,b} -{i,n} $x "$x" > < >& 2>&1 | ; && ( ) $( \` ' " \\ # = touch`.split(
      " ",
    ),
    "\n",
    "'w b'",
  );
  const command = fc
    .tuple(program, fc.array(fc.tuple(fc.constantFrom(" ", " ", " ", ""), token), { maxLength: 5 }))
    .map((parts) => parts.flat(2).join(""));
  const passing = fc
    .sample(fc.array(command, { minLength: 1, maxLength: 2 }), 6000)
    .map((parts) => parts.join(" "))
    .filter((line) => !shellFault(line));
  expect(passing.length).toBeGreaterThan(200);
  for (const line of passing.slice(0, 500)) {
    spawnSync("bash", ["-c", line], { cwd: folder, stdio: "ignore", timeout: 2000 });
    expect(snapshot(), line).toEqual(before);
  }
});

test("any text gets a verdict, and never an exception", () => {
  const syntax = fc.constantFrom(...`$({[<>|&;'"\`\\\n )}]a`);
  fc.assert(
    fc.property(
      fc.oneof(fc.string({ unit: syntax, maxLength: 60 }), fc.string({ unit: "binary" })),
      (text) => {
        expect(shellFault(`rm a; ${text}`)).toBeDefined();
      },
    ),
    { numRuns: 1000 },
  );
});
