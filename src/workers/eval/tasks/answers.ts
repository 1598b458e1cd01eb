import type { EvalTask } from "../task.ts";

const requestLog = Array.from({ length: 600 }, (_, index) => {
  const path = ["/cart", "/login", "/search"][index % 3];
  const status = index % 41 === 0 ? 500 : index % 7 === 0 ? 404 : 200;
  return `id=${1000 + index} path=${path} status=${status} ms=${(index * 37) % 520}\n`;
}).join("");

export const ANSWER_TASKS: EvalTask[] = [
  {
    id: "effective-port",
    kind: "answer",
    task: "Which port does server.js listen on when STAGE is production? End with a line that holds only the number.",
    files: {
      "server.js": `const base = require("./config/base.json");
const stage = require("./config/" + process.env.STAGE + ".json");
const config = { ...base, ...stage };
require("node:http").createServer().listen(config.port + config.portOffset);
`,
      "config/base.json": '{ "port": 3000, "portOffset": 7 }\n',
      "config/production.json": '{ "port": 8400 }\n',
      "config/staging.json": '{ "port": 5100, "portOffset": 1 }\n',
    },
    relevant: ["server.js", "config/base.json", "config/production.json"],
    expected: "8407",
  },
  {
    id: "count-errors",
    kind: "answer",
    task: "How many requests to /login in logs/requests.log have status 500? End with a line that holds only the number.",
    files: { "logs/requests.log": requestLog },
    relevant: ["logs/requests.log"],
    expected: "5",
  },
  {
    id: "real-callers",
    kind: "answer",
    task: "Which files under src/ really call charge() of src/pay.js? End with a line that holds only their base names, sorted and separated by commas.",
    files: {
      "src/pay.js": "exports.charge = (cents) => ({ cents });\nexports.refund = () => null;\n",
      "src/cart.js":
        'const pay = require("./pay");\nexports.checkout = (sum) => pay.charge(sum);\n',
      "src/renew.js":
        'const { charge: bill } = require("./pay");\nexports.renew = () => bill(900);\n',
      "src/battery.js": "const charge = (level) => level + 1;\nexports.plugIn = () => charge(0);\n",
      "src/returns.js":
        'const pay = require("./pay");\n// Never pay.charge() here.\nexports.undo = () => pay.refund();\n',
    },
    relevant: ["src/pay.js", "src/cart.js", "src/renew.js", "src/battery.js", "src/returns.js"],
    expected: "cart.js,renew.js",
  },
  {
    id: "unguarded-route",
    kind: "answer",
    task: "Which route under /admin in src/routes.js can be reached without requireAdmin? End with a line that holds only its path.",
    files: {
      "src/routes.js": `const { requireAdmin, requireUser } = require("./guards");
const staff = [requireUser, requireAdmin];
const members = staff.slice(0, 1);
module.exports = [
  { path: "/admin/users", guards: staff },
  { path: "/admin/export", guards: [...members] },
  { path: "/admin/flags", guards: [...members, requireAdmin] },
  { path: "/account", guards: members },
];
`,
      "src/guards.js":
        "exports.requireUser = (user) => Boolean(user);\nexports.requireAdmin = (user) => user.admin;\n",
    },
    relevant: ["src/routes.js", "src/guards.js"],
    expected: "/admin/export",
  },
  {
    id: "column-type",
    kind: "answer",
    task: "After all files in migrations/ have run, what is the type of orders.total? End with a line that holds only the type.",
    files: {
      "migrations/001.sql": "CREATE TABLE orders (id integer, amount real, total text);\n",
      "migrations/002.sql":
        "ALTER TABLE orders DROP COLUMN total;\nALTER TABLE orders ALTER amount TYPE bigint;\n",
      "migrations/003.sql":
        "ALTER TABLE orders RENAME amount TO total;\n-- ALTER TABLE orders ALTER total TYPE numeric;\n",
    },
    relevant: ["migrations/001.sql", "migrations/002.sql", "migrations/003.sql"],
    expected: "bigint",
  },
  {
    id: "missing-translation",
    kind: "answer",
    task: "Which key of locales/en.json does locales/de.json lack? End with a line that holds only its dotted path.",
    files: {
      "locales/en.json":
        '{ "cart": { "title": "Cart", "empty": "Nothing here" }, "search": { "title": "Search", "empty": "No match" } }\n',
      "locales/de.json":
        '{ "search": { "title": "Suche", "hint": "Tippen" }, "cart": { "empty": "Leer", "title": "Korb" } }\n',
      "locales/fr.json": '{ "cart": { "title": "Panier" } }\n',
    },
    relevant: ["locales/en.json", "locales/de.json"],
    expected: "search.empty",
  },
];
