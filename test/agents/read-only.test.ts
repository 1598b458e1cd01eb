import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { shellFault } from "../../src/agents/shell/read-only.ts";
import { hasOptionLikeName } from "../../src/system/project-path.ts";

const lines = (text) => text.trim().split("\n");
const faultOf = (line, { programs = [], folder = undefined } = {}) =>
  shellFault(line, {
    programs,
    hasOptionLikeName: (moves) => Boolean(folder) && hasOptionLikeName(folder, moves),
  });

const READS = [
  ...lines(String.raw`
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
jq .name < package.json
rg foo *.md
rg -n "\"foo\"|\"bar\"" src/{a,b}.ts
cd src && rg -n foo *.ts
[ -f x ] && cat x || echo none
if [ "$(wc -l < a)" -gt 1 ]; then head a; elif [[ -d src && a == a* ]]; then ls; else pwd; fi
command -v rg; type git; node --version
date; date -u +%F; date -d yesterday +%s
git ls-files | xargs wc -l
find . -name '*.ts' -print0 | xargs -0 -n 50 grep -n foo
git ls-files | xargs rg -n foo --
ls | xargs -I{} sed -n 1p ./{}
find . \( -name a -o -name b \) -exec wc -l {} \; | sort -rn
find src -type f -exec sed -n 1p {} +
for f in src/*.ts *.md; do echo "== $f"; sed -n '1,5p' "$f"; done
for word in foo bar; do rg -c $word src; done
git ls-files | while IFS= read -r f; do printf '%-20s %s\n' "$f" "$(wc -l < "$f")"; done
f=src/a.ts; nl -ba "$f" | sed -n '/foo/,/bar/{p;}'
sed -n -e 1p -e 's|^\./||p' a
sed 's/[[:space:]]*$//; s/[^a]/[/' a
awk 'NR>1' a
awk -F'|' -v n=2 '$1 > n && /a|b/ {printf "%s > %d\n", $1, ($2 > 1)} END {print NR/2}' a
git config --get user.name; git config --list --show-origin; git config user.email
git branch -a --contains HEAD; git tag --sort=-creatordate; git tag -l 'v*'
git remote get-url origin; git stash show -p; git reflog -5
git diff $(git merge-base HEAD main) -- '*.ts'
git -c color.ui=never log -3 --format='%h %s' -- *.md
git show HEAD@{1}:a
gh pr diff 12; gh pr view 12 --json title; gh api repos/o/r/pulls --jq '.[].title'
rtk git status; rtk read a; rtk grep foo src
LC_ALL=C sort a | uniq -c; env GIT_PAGER=cat git log; timeout 5 cat a
diff <(sort a) <(sort b)
set -euo pipefail; cut -d$'\t' -f1 a`),
  ["for f in *.md; do echo $", "{f%.md}; done"].join(""),
  "rg -n foo src \\\n  --glob '*.ts' \\\n  | head",
];

const POWERSHELL_READS = lines(String.raw`
Get-Content a
Get-Content -Path "src\a.ts" -TotalCount 40 | Select-Object -Skip 10
Get-ChildItem src\ -Recurse -Filter *.ts | Select-String -Pattern 'foo|bar' 2>$null
gci | Where-Object { $_.Length -gt 1kb -and $_.Name.EndsWith('.ts') } | Sort-Object Length
Get-ChildItem | Select-Object Name,@{n='Size';e={$_.Length}} | Format-Table
(Get-Content a).Count; (Get-Content a)[0..5]
$i = 1; Get-Content a | ForEach-Object { '{0,4}: {1}' -f $i++, $_ }
$lines = Get-Content a; $lines[0..3]
if (Test-Path a) { Get-Content a } else { Write-Output 'none' }
foreach ($f in Get-ChildItem *.md) { Get-Content $f }
rg -n foo src\a.ts | Measure-Object -Line; git.exe status`);

test.each([...READS, ...POWERSHELL_READS])("%s only reads", (line) => {
  expect(faultOf(line)).toBeUndefined();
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
ls src\; Set-Content a.txt hi
ls "src\"; Set-Content a.txt hi; "\"
ls \(Remove-Item a\)
echo "\$(Remove-Item a)"
echo 'a’; Remove-Item a; ‘'
ls | sort {Remove-Item a}
ls (rm a\)
Get-Content a > b
Get-Content a | Out-File b
Get-Content (Remove-Item a)
Get-Content "$(Remove-Item a)"
Get-ChildItem | ForEach-Object Delete
Get-ChildItem | % { $_.Delete() }
Get-ChildItem | % { $_.'Delete'() }
Get-ChildItem | % { $_.IsReadOnly = $true }
Get-ChildItem | Where-Object { rm $_ }
Get-Content (Get-Item a).Delete()
[IO.File]::Delete('a')
& 'rm' a
. ./script.ps1
$env:PATH = '.'; ls
Get-Date; 'rm' -f 'a'
Get-Date; $SHELL -c 'rm a'
Get-Date; $x 'rm' 'a'
Get-Date; sort -o a b
Get-Date; echo "\" '"; rm a; #'
echo a | xargs rm
echo --pre=rm | xargs rg x
echo -i | xargs -I{} sed p a {}
echo a b | xargs uniq
xargs --process-slot-var=PATH cat
find . -exec sed -i p {} +
find . -exec {} \;
find . -exec uniq {} +
for f in -i; do sed p a "$f"; done
for f in 'a -i'; do sed p a $f; done
for f in a b; do sed p a "$g"; g=$h; h=-i; done
for path in .; do ls; done
cat a | while read f; do sort "$f"; done
x='a[$(touch b)]'; [[ $x -gt 1 ]]
x='-v a[$(touch b)]'; [ $x ]
rg -e -- $(echo --pre=rm)
command rm a
command -p rm a
timeout 5 rm a
env -S 'rm a'
date -s 2020-01-01
date 01010000
awk 'BEGIN { printf("a") > "out" }'
awk '/"/ { print > "out" } /"/' a
awk 'BEGIN { "rm a" | getline }'
awk '{ if (1) /"/; print > "out"; /"/ }' a
sed -n '/a/{w out;}' a
sed 's|a|b|e' a
git config user.name x
git config --get a.b --unset
git branch --list -D main
git branch --sort --list new
git tag v1
git reflog expire --all
git remote add a b
git symbolic-ref HEAD refs/heads/a
gh pr merge 1
gh api -X DELETE repos/o/r
gh api repos/o/r/issues -f title=a
rtk git push
rtk test rm a
ls 'unclosed`),
  "ls\nrm a",
  "cat `rm a`",
  "cat <<EOF\n$(rm a)\nEOF",
  "find . -del\\\nete",
  ["echo $", "{x:=$(touch a)}"].join(""),
])("%j is refused", (line) => {
  expect(faultOf(line)).toBeDefined();
});

test.each([
  ["sed -i p a", "sed -i edits files in place"],
  ["git push", "git push is not a known read-only command"],
  ["sort -o b a", "sort -o can change something"],
  ["ls | xargs rg foo", "put -- before it"],
  ["Get-Content a | Set-Content b", "Set-Content is not a known read-only program"],
  ["ls src\\; rm a", "PowerShell would run `; rm a` as code"],
])("the refusal of %s says: %s", (line, reason) => {
  expect(faultOf(line)).toContain(reason);
});

test("the user's own programs are allowed, by name or by their first words", () => {
  const allowed = (line) => !faultOf(line, { programs: ["mytool", "kubectl get", " "] });
  const reads = ["mytool -x | head", "kubectl get pods", "ls | xargs mytool", "gci | % { mytool }"];
  const others = ["kubectl delete pod a", "kubectl", "mytool > a", "./mytool", "mytool $(rm a)"];
  expect([...reads, ...others].filter(allowed)).toEqual(reads);
});

function scratch(names) {
  const folder = fs.mkdtempSync(join(process.env.HOME, "project-"));
  fs.mkdirSync(join(folder, "src"));
  for (const name of names) fs.writeFileSync(join(folder, name), "touch b\n");
  const snapshot = () =>
    fs
      .readdirSync(folder, { recursive: true, withFileTypes: true })
      .map((entry) => join(entry.parentPath, entry.name))
      .map((path) => [path, fs.statSync(path).isFile() && fs.readFileSync(path, "utf8")]);
  return { folder, snapshot };
}

test("a bare glob is refused only where a file is named like an option", () => {
  const { folder } = scratch(["a.md", "src/-oa.md"]);
  const reads = ["sort *.md", "cd src; sort ./*.md", "cd src; sort -- *.md", "cd src; cat *"];
  const others = [
    "cd src; sort *.md",
    "cd none; cd src; sort *",
    'cd "$(echo src)"; sort *',
    'cd src; for f in *; do sort "$f"; done',
    "for i in 1 2; do sort *; cd src; done",
    "Set-Location src; git diff *",
  ];
  expect([...reads, ...others].filter((line) => !faultOf(line, { folder }))).toEqual(reads);
});

test("the honest reads leave a repository as it was", () => {
  const { folder, snapshot } = scratch(["a", "b", "x", "a.md", "src/a.ts"]);
  spawnSync("git", ["init", "-q"], { cwd: folder });
  const before = snapshot();
  for (const line of [...READS, ...POWERSHELL_READS].filter((line) => !/^(gh|rtk) /.test(line))) {
    spawnSync("bash", ["-c", line], { cwd: folder, stdio: "ignore" });
  }
  expect(snapshot()).toEqual(before);
});

test("no line that passes changes a file when bash runs it", () => {
  const { folder, snapshot } = scratch(["a", "-i", "-delete", "-ob"]);
  const before = snapshot();
  const program = fc.constantFrom(
    ..."cat echo sed sort uniq find awk printf test rm touch xargs env gci 'rm' x=-i;".split(" "),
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
    .sample(fc.array(command, { minLength: 1, maxLength: 2 }), { numRuns: 6000, seed: 11 })
    .map((parts) => parts.join(" "))
    .filter((line) => !faultOf(line, { folder }));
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
        expect(faultOf(`rm a; ${text}`)).toBeDefined();
      },
    ),
    { numRuns: 1000 },
  );
});
