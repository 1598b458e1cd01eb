import { Markup } from "./markup.ts";

export const SERIES_COLORS = 6;

export const STYLE = new Markup(`
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1b1f27; --soft: #5b6472;
  --line: #e2e5ea; --good: #13753f; --bad: #bb2d2d; --warn: #8a5a00;
  --c0: #3566d6; --c1: #e08a1e; --c2: #1f9d84; --c3: #a457c9; --c4: #d4567a; --c5: #8a93a1 }
@media (prefers-color-scheme: dark) { :root { --page: #101318; --card: #191d25; --ink: #e7eaf0;
  --soft: #9aa4b4; --line: #2b313d; --good: #58cf8c; --bad: #ff8585; --warn: #f0bd5e;
  --c0: #6b95f5; --c1: #f0a94b; --c2: #43c2a8; --c3: #c386e3; --c4: #ee82a1; --c5: #7b8494 } }
* { box-sizing: border-box }
body { margin: 0 auto; max-width: 1040px; padding: 28px 16px; background: var(--page);
  color: var(--ink); font: 15px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums }
h1 { margin: 0; font-size: 26px } h2 { margin: 0 0 10px; font-size: 16px } p { margin: 4px 0 }
section { margin-top: 14px; padding: 16px 18px; border: 1px solid var(--line); border-radius: 10px;
  background: var(--card); overflow-x: auto; min-width: 0 }
.soft { color: var(--soft) } .good { color: var(--good) } .bad { color: var(--bad) }
.warn { color: var(--warn); overflow-wrap: anywhere } .small { font-size: 13px }
.grid { display: grid; gap: 0 14px; grid-template-columns: repeat(auto-fit, minmax(min(var(--min), 100%), 1fr)) }
.tiles { --min: 150px } .halves { --min: 380px } .figure { font-size: 26px; font-weight: 650 }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 4px 16px; margin: 0 } dd { margin: 0 }
table { width: 100%; min-width: 720px; border-collapse: collapse; table-layout: fixed }
th, td { padding: 5px 0; text-align: right; border-top: 1px solid var(--line); width: 88px }
thead tr > * { border: 0; color: var(--soft); font-size: 13px; font-weight: 500 }
tr > :first-child { width: auto; text-align: left; font-weight: 400; overflow-wrap: anywhere }
tr > .track { width: 26%; padding-left: 12px }
.track i { display: block; height: 10px; border-radius: 3px; background: var(--c0) }
tr.child > * { border: 0; padding-block: 1px; color: var(--soft); font-size: 13px }
tr.child > :first-child { padding-left: 18px }
summary { cursor: pointer; padding: 6px 0 } details + details { border-top: 1px solid var(--line) }
.chart { position: relative; height: 220px; margin: 22px 0 30px 64px; display: flex; gap: 2px }
.rule { position: absolute; inset-inline: 0; border-top: 1px solid var(--line) }
.rule span { position: absolute; right: 100%; padding-right: 8px; translate: 0 -50% }
.column { position: relative; flex: 1; max-width: 72px; display: flex; flex-direction: column-reverse }
.column:hover i { opacity: .75 }
.column span { position: absolute; top: 100%; left: 50%; translate: -50% 4px; white-space: nowrap }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 2px }
.spread { display: flex; justify-content: space-between; gap: 12px } .spread > :last-child { flex: none }
.name { min-width: 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
th .name { display: block; padding-right: 8px; text-align: left } summary .name { white-space: normal; overflow-wrap: anywhere }
.turn { padding: 3px 0 } .turn + .turn { border-top: 1px solid var(--line) }
.windows { --min: 260px; gap: 8px 28px }
.meter { height: 10px; margin-top: 4px; border-radius: 3px; background: var(--line); overflow: hidden }
.meter i { display: block; height: 100%; background: currentColor }
pre { margin: 6px 0 12px; padding: 8px 12px; border-radius: 6px; background: var(--page);
  white-space: pre-wrap; overflow-wrap: anywhere; user-select: all } pre:last-child { margin-bottom: 0 }
.slim table { min-width: 0 } .slim tr > :not(:first-child, .track) { width: 68px }
.levers { min-width: 0; margin: 8px 0; table-layout: auto }
.levers tr > :not(:first-child) { width: auto; padding-left: 12px }
@media (max-width: 760px) { table { min-width: 0; font-size: 13px } th, td { width: 68px }
  .Estimated { width: 76px } .track { display: none } .chart { gap: 1px } }
@media (max-width: 560px) { section { padding: 12px } .figure { font-size: 21px } th, td { width: 60px }
  .Credits, .Cached, .Output { display: none } .chart { margin-left: 52px } }
`);
