import { describe, expect, test } from "vitest";
import { assess, NO_CONTROLS } from "./support.ts";

const controls = (prompt) => assess(prompt).controls;
const pair = (text) => {
  const [model, effort] = text.split("/");
  return { model, effort };
};

describe("pins", () => {
  test.each([
    ["Keep using Terra/high for this thread", "terra/high"],
    ["Use only Sol/xhigh; do not switch models", "sol/xhigh"],
    ["pin gpt-6.2-sol/high", "gpt-6.2-sol/high"],
    ["PIN GPT-6.2-SOL/HIGH.", "gpt-6.2-sol/high"],
    ["Please pin the model to Luna", "luna"],
    ["Pin Sol at high effort", "sol/high"],
    ["Keep using Terra / high for this thread and fix the login bug", "terra/high"],
    ["From now on, use Sol.", "sol"],
    ["Use Sol for the rest of this session", "sol"],
    ["Use Terra. Don't switch models.", "terra"],
    ["Fix the typo. Stick with Luna/low from now on", "luna/low"],
    ["For this thread, keep using Terra/high", "terra/high"],
    ["Keep using Sol/turbo for this thread", "sol/turbo"],
    ["pin gpt-9-nova/high", "gpt-9-nova/high"],
    ["Keep using Nova/high for this thread", "nova/high"],
    ["这个会话一直用 Terra/high", "terra/high"],
    ["このスレッドではTerra/highを使い続けてください", "terra/high"],
    ["이 스레드에서는 Terra/high로 고정해줘", "terra/high"],
    ["Используй только Sol/xhigh, не переключай модели", "sol/xhigh"],
    ["Sigue usando Terra/high en este hilo", "terra/high"],
    ["Continue usando Terra/high nesta conversa", "terra/high"],
    ["Continue à utiliser Terra/high pour ce fil", "terra/high"],
    ["Verwende für diesen Thread nur Terra/high", "terra/high"],
  ])("%s pins %s", (prompt, pinned) => {
    expect(controls(prompt)).toEqual({ ...NO_CONTROLS, pin: pair(pinned) });
  });

  test.each([
    "Clear the model pin",
    "Resume automatic routing.",
    "ok, unpin the model and fix the tests",
    "恢复自动路由",
    "モデルの固定を解除してください",
    "모델 고정 해제해줘",
    "Верни автоматическую маршрутизацию",
    "Reanuda el enrutamiento automático",
    "Retome o roteamento automático",
    "Reprends le routage automatique",
    "Automatisches Routing fortsetzen",
  ])("%s clears the pin", (prompt) => expect(controls(prompt).pin).toBe("clear"));
});

describe("choices for one turn", () => {
  test.each([
    ["use Terra", "terra"],
    ["Use GPT-6.2 Sol", "gpt-6.2-sol"],
    ["Use Sol, high effort", "sol/high"],
    ["Use Sol, high priority bug", "sol"],
    ["Use Luna even though this is a security fix", "luna"],
    ["Use Luna to rename the variable", "luna"],
    ["If possible, use Sol", "sol"],
    ["The tests should pass, use Sol", "sol"],
    ["It's a hard one so use Sol", "sol"],
    ["[Image #1] this is wrong. Use Sol", "sol"],
    ['It is a 5" screen. Use Sol. The 7" one is fine', "sol"],
    ["Use Sol/high to fix the typo", "sol/high"],
    ["Use Luna: fix the race condition", "luna"],
    ["Use Luna for this security audit", "luna"],
    ["Use Luna for the rename in config.ts", "luna"],
    ["Fix the parser, and use Astra", "astra"],
    ["can you use sol with high reasoning for this?", "sol/high"],
    ["switch to the Terra model", "terra"],
    ["Fix the failing test using Sol", "sol"],
    ["do this with Terra", "terra"],
    ["only use Sol for this task", "sol"],
    ["Don't use Sol, use Luna", "luna"],
    ["use Terra instead of Sol", "terra"],
    ["Use Luna. Actually use Sol/high. Or use Terra", "sol/high"],
    ["use economy and use Sol", "sol"],
    ["use Luna or Terra", "terra"],
    ["use gpt-6.1-terra/ultra", "gpt-6.1-terra/ultra"],
    ["Use Sol/extreme", "sol/extreme"],
    ["Here is the log:\n```\nboom\n```\nUse Terra to fix it", "terra"],
    ["用Sol修复这个问题", "sol"],
    ["Solを使ってこのバグを直して", "sol"],
    ["Sol을 사용해서 이 버그 고쳐줘", "sol"],
    ["используй Sol для этой задачи", "sol"],
    ["usa Sol para arreglar el login", "sol"],
    ["Use o Sol para corrigir o login", "sol"],
    ["Utilise Sol pour corriger ce bug", "sol"],
    ["Bitte nutze Sol, um den Fehler zu beheben", "sol"],
  ])("%s chooses %s", (prompt, chosen) => {
    expect(controls(prompt)).toEqual({ ...NO_CONTROLS, choice: pair(chosen) });
  });

  test.each([
    ["use economy", "economy"],
    ["Use the economy route to rename foo", "economy"],
    ["Use the deep route for this", "deep"],
    ["Use standard. Rename foo to bar", "standard"],
    ["use economy, no wait, use deep", "deep"],
    ["use deep to fix the typo", "deep"],
  ])("%s chooses the route %s", (prompt, route) =>
    expect(controls(prompt).choice).toEqual({ route }),
  );
});

describe("agents", () => {
  test.each([
    ["use 3 agents", 3],
    ["Use two subagents: one for the docs, one for the tests", 2],
    ["use a subagent to find the callers", 1],
    ["Use one agent to implement the parser", 1],
    ["Use exactly 2 agents in parallel to update these files", 2],
    ["Use 3 agents and update a.ts, b.ts and c.ts", 3],
    ["use 99 agents", 99],
    ["Spawn a subagent that reads the logs", 1],
    ["Update a.ts, b.ts and c.ts using three subagents", 3],
    ["No sub-agents or workers", "none"],
    ["Spawn four sub-agents for this", 4],
    ["Delegate this to a subagent", 1],
    ["Have two agents review the diff", 2],
    ["Review the repo with three agents", 3],
    ["Use subagents. Use 2 agents.", 2],
    ["Use subagents to review the packages", "some"],
    ["do it in subagents", "some"],
    ["use 0 agents", "none"],
    ["No subagents.", "none"],
    ["no subagents please, fix the login form", "none"],
    ["Don't use any subagents", "none"],
    ["Do not spawn agents for this", "none"],
    ["Fix the build without subagents", "none"],
    ["do not delegate", "none"],
    ["Use 3 agents. No subagents.", "contradictory"],
    ["Use 3 agents but no subagents", "contradictory"],
    ["use 2 agents, use 3 agents", "contradictory"],
    ["use -1 agents", "contradictory"],
    ["use 2.5 agents", "contradictory"],
    ["用3个子代理来做", 3],
    ["不要使用子代理", "none"],
    ["サブエージェントを2つ使ってください", 2],
    ["サブエージェントは使わないで", "none"],
    ["서브에이전트 2개 사용해줘", 2],
    ["서브에이전트 쓰지 마", "none"],
    ["используй двух агентов", 2],
    ["без субагентов", "none"],
    ["usa tres agentes para esto", 3],
    ["no uses subagentes", "none"],
    ["use um subagente para isso", 1],
    ["não use subagentes", "none"],
    ["utilise deux sous-agents", 2],
    ["n'utilise pas de sous-agents", "none"],
    ["Nutze drei Agenten", 3],
    ["keine Subagenten", "none"],
  ])("%s asks for %s", (prompt, agents) => {
    expect(controls(prompt)).toEqual({ ...NO_CONTROLS, agents });
  });
});

test.each([
  "Think harder",
  "think harder about the deadlock",
  "Fix the race condition, and please think harder",
  "ultrathink and find the bug",
  "仔细想想这个问题",
  "もっとよく考えて",
  "더 깊이 생각해봐",
  "подумай получше",
  "piénsalo mejor",
  "pense melhor",
  "réfléchis davantage",
  "denk gründlicher nach",
])("%s asks for more thought", (prompt) => expect(controls(prompt).thinkHarder).toBe(true));

test.each([
  "don't use Sol",
  "Do not use Sol/high for this",
  "Never pin Luna",
  "Do not, under any circumstances, use Sol",
  "Don't clear the model pin",
  "no need to think harder",
  "don't think harder",
  "不要用Sol",
  "Solを使わないで",
  "Sol 사용하지 마",
  "не используй Sol",
  "no uses Sol",
  "n'utilise pas Sol",
  "Nutze nicht Sol",
  'Add a test for the phrase "use Sol/high"',
  "What does 'Keep using Terra/high for this thread' do?",
  "Explain `use 3 agents`",
  "把「用Sol」翻译成英文",
  "```\nUse only Sol/xhigh; do not switch models\n```",
  "Fix this\n~~~\nuse 3 agents",
  "> Clear the model pin\nwhat does this mean",
  "Review:\ndiff --git a/a.md b/a.md\n@@ -1 +1 @@\n-use Luna\n+use Sol\n No subagents",
  "why?\n2027-01-02 10:00:01 INFO. Use Sol",
  "// use Sol\nconst a = 1;",
  "<notes>\nUse Sol for this thread\n</notes>\nsummarize",
  "The ticket says: use Sol for this thread",
  "Summarize this email:\n\nHi team.\n\nKeep using Terra/high for this thread.",
  "Should I use Sol or Terra?",
  "Why did you use Sol?",
  "When the prompt is short, use Luna",
  "The router should detect hard prompts and use Sol",
  "In router.ts, use Sol",
  "Use Luna as the default in the picker",
  "Use Luna for the classifier",
  "use gpt-4o for the summaries",
  "Replace Luna with Sol",
  "Fix the bug with Luna",
  "Pin Sol to the top of the list",
  "pin terra 1.2 in the lockfile",
  "pin react to 18",
  "Clear the pin input after a wrong code",
  "Add a button to clear the model pin",
  "use terra/main.tf",
  "Add tests for the pin command: pin Sol/high then clear it",
  "Write docs for these commands:\n- use Sol\n- pin Terra/high",
  "Use Luna for subagents",
  "stick to standard",
  "let two agents share a lock",
  "use Terraform",
  "use standard library functions",
  "use the standard for dates",
  "use deep copy here",
  "use a deep link",
  "el sol sale por el este",
  "use 3 user agents for the crawler",
  "use an agent pool",
  "use 4 workers",
  "The simulation should use 50 agents",
  "There are no agents in the list",
  "show a message when there are no subagents",
  "使用代理访问外网",
  "Add a think harder button",
])("%j is no control", (prompt) => expect(controls(prompt)).toEqual(NO_CONTROLS));

test.each([
  "use Sol",
  "Clear the model pin",
  "think harder",
  "No subagents, please",
  "Use only Sol/xhigh; do not switch models",
  "From now on, use Sol",
  "use 3 agents",
  "用 Sol 吧",
])("%s has no task of its own", (prompt) => {
  expect(assess(prompt, { route: "deep" })).toMatchObject({
    method: "followup",
    route: "deep",
  });
});

test.each([
  "Think harder and fix the typo in the README",
  "No subagents. Rename foo to bar.",
  "Use Sol to fix the typo",
])("the controls in %j leave its task routine", (prompt) =>
  expect(assess(prompt)).toMatchObject({ method: "scorer", route: "economy" }),
);
