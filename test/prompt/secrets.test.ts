import { lintSource } from "@secretlint/core";
import { creator } from "@secretlint/secretlint-rule-preset-recommend";
import fc from "fast-check";
import { expect, test } from "vitest";
import { holdsSecret } from "../../src/prompt/secrets.ts";
import { assess } from "./support.ts";

// Built from parts, so that no scanner takes this file for a leak.
const random = (length) => "a1B2c3D4e5".repeat(10).slice(0, length);

test.each([
  ["an OpenAI key", `sk-proj-${random(48)}`],
  ["a key of letters alone", `sk-${"abcdefgh".repeat(4)}`],
  ["a project key of letters alone", `sk-proj-${"abcdefgh".repeat(4)}`],
  ["a key next to Chinese", `密钥是sk-${random(32)}`],
  ["a GitHub token", `ghp_${random(36)}`],
  ["an AWS key id", `AKIA${random(16).toUpperCase()}`],
  ["an AWS secret", `aws_secret_access_key = ${random(40)}`],
  ["a Stripe key", `sk_live_${random(24)}`],
  ["a Slack token", `xoxb-1234567890-${random(24)}`],
  ["a Google key", `AIza${random(35)}`],
  ["a JWT", `eyJ${random(20)}.eyJ${random(30)}.${random(20)}`],
  ["a private key", ["-----BEGIN OPENSSH", "PRIVATE KEY-----"].join(" ")],
  ["a bearer token", `Authorization: Bearer ${random(30)}`],
  ["a password in a URL", `postgres://app:${random(10)}@db.example.com/app`],
  ["a named value", `{"client_secret": "${random(24)}"}`],
  ["a password in a sentence", `my password is ${random(12)}`],
])("%s is a secret", (_, text) => expect(holdsSecret(`see ${text} here`)).toBe(true));

test.each([
  "Rotate the API key and store the token in the vault",
  "OPENAI_API_KEY=your-key-here-123",
  "token = process.env.S3_TOKEN",
  "const token = getToken2(user)",
  "password: string;",
  "max_tokens: 10000000",
  "postgres://user:password@localhost/db",
  "http://localhost:3000/@vite/client",
  "git checkout task-1234567890-add-the-new-thing",
  "pip install sk-learn-pipeline-helpers",
  "commit 3f786850e387550fdab836ed7e6dc881de23001b",
  "-----BEGIN PUBLIC KEY-----",
])("%s is none", (text) => expect(holdsSecret(text)).toBe(false));

test("a secret in the middle of a huge paste makes the prompt sensitive", () => {
  const log = "a line of the log\n".repeat(50_000);
  expect(assess(`Fix this\n\`\`\`\n${log}ghp_${random(36)}\n${log}\`\`\``).sensitive).toBe(true);
});

const HEX = "9f86d081".concat("884c7d65", "9a2feaa0", "c55ad015");

test.each([
  "My API key is `§`",
  "ENCRYPTION_KEY=§",
  "api key is: §",
  "Here is my API key §",
  "token:\n§",
  "OPENAI_KEY=§",
  "SECRET_KEY_BASE=§",
  "DB_PASS=hunter2hunter",
  "'api_key' => '§'",
  'apiKey := "§"',
  'API_KEY: str = "§"',
  'const API_KEY: &str = "§";',
  "--token §",
  "--password s3cretpass",
  "Authorization: Token §",
  '{\\"api_key\\": \\"§\\"}',
  "password=Pa$$w0rd2024x",
  'os.environ["API_KEY"] = "§"',
  'client.setApiKey("§")',
  "<apiKey>§</apiKey>",
  "- name: API_KEY\n  value: §",
  "**API key:** §",
  "The key for the staging server is §.",
  "set the token to §",
  "my key:\n```\n§\n```",
  "the cache key is fine, the token is §",
  "https://api.test/v1?key=§&q=1",
  "HEROKU_KEY=123e4567-e89b-42d3-a456-426614174000",
  "我的密钥是§",
  "密码：hunter2hunter",
  "APIキーは§です",
  "API 키는 § 입니다",
  "мой ключ §",
  "пароль: hunter2hunter",
  "mi clave de API es §",
  "la contraseña es hunter2hunter",
  "minha chave é §",
  "ma clé API est §",
  "mot de passe : hunter2hunter",
  "Mein API-Schlüssel lautet §",
])("%j names a secret", (text) => expect(holdsSecret(text.replace("§", HEX))).toBe(true));

test.each([
  "cache key: §",
  'cacheKey = "§"',
  "Idempotency-Key: §",
  "public key: §",
  "key_id: §",
  'token_hash = "§"',
  "nextPageToken: §",
  "the token bug came in commit §",
  "Fix the token refresh, see §",
  "token fix commit: §",
  "all tests pass: §",
  '{"key": "name", "etag": "§"}',
  "key: 123e4567-e89b-42d3-a456-426614174000",
  "Fix the token\n§0a1b2c3d Add a page",
  "the article §",
  "key: user_profile_settings_v2",
  'key = "uploads/2024/01/photo1.png"',
  "<li key={item1234567890abcdef}>",
  "token: Uint8Array",
  "privateKey: Ed25519PrivateKey",
  `API_KEY=\${OPENAI_KEY_2}`,
  "API_KEY=<your-key-123456>",
  "TOKEN_TTL=3600seconds",
  "KEY_FILE=/etc/ssl/server2024.pem",
  "pass the sha256sum to the script",
  "token: 0x§0a1b2c3d",
  "ключ кэша §",
])("%j names none", (text) => expect(holdsSecret(text.replace("§", HEX))).toBe(false));

test("a named secret is found wherever it stands among other values in a long text", () => {
  const secret = ` api_key = ${"9f3c".repeat(8)} `;
  for (let before = 0; before < 700; before += 7) {
    const text = `build-20270102 ${"word ".repeat(200).slice(0, before)}${secret}${"word ".repeat(300)}`;
    expect(holdsSecret(text), `after ${before} characters`).toBe(true);
    expect(holdsSecret(text.replace("api_key", "commit"))).toBe(false);
  }
});

const WORDS = ["Super", "Secret", "Pass"].join("");

test.each([
  "curl -u admin:§ https://api.test",
  "curl -s https://api.test \\\n  --user 'admin:§'",
  "mysql -h db -u root -p§ shop",
  "mysqldump --password=§ shop",
  "sshpass -p § ssh host",
  "docker login -u me -p §",
  "mongosh -u me -p §",
  "redis-cli -h cache -a §",
  "sqlcmd -S db -U sa -P '§'",
  "DB_PASSWORD=§",
  "run it with PGPASSWORD=§ psql",
  "  POSTGRES_PASSWORD: §",
  "SMTP_PASS=§",
  'password = "§"',
  '{"password": "§"}',
  "spring.datasource.password=§",
  "Server=db;User Id=sa;Pwd=§;",
  "CREATE USER app IDENTIFIED BY '§';",
  "ALTER ROLE app WITH PASSWORD '§';",
  "machine api.test login me password §",
  "JWT_SECRET=§",
  "zip -P § out.zip notes.txt",
  "smbclient //files/share -U admin%§",
  "sqlplus scott/§@orders",
  "htpasswd -bc users admin §",
  "keytool -list -storepass §",
  "<server><password>§</password></server>",
  "redis://:§@cache:6379",
  "Cookie: theme=dark; sessionid=§",
  "Set-Cookie: connect.sid=§; Path=/",
  "curl -b 'session=§' https://api.test",
])("%j holds a login, though it has no digit", (text) => {
  for (const value of [WORDS, "correcthorsebattery"]) {
    expect(holdsSecret(text.replace("§", value)), value).toBe(true);
  }
  for (const value of ["$DB_PASS", "<password>", "********"]) {
    expect(holdsSecret(text.replace("§", value)), value).toBe(false);
  }
});

test.each([
  `my password is ${WORDS}`,
  `password: ${WORDS}`,
  `JSESSIONID=${HEX}`,
  `https://files.test/a?sv=2020-08-04&sig=${HEX}`,
  `the session cookie is ${HEX}`,
  `Authorization: Basic ${btoa("admin:letmein")}`,
  "db_password=supersecretpass",
  "user: admin\npassword: correcthorsebattery\nport: 5432",
  "curl -H 'X-Api-Key: qwhzkvmnrtplxcbd' https://api.test",
])("%j holds a login", (text) => expect(holdsSecret(text)).toBe(true));

test.each([
  "mysql -u root -p shop",
  "docker run --name mysql -p3306:3306 -u 1000:1000 mysql",
  "mkdir -p src && curl -u admin https://api.test",
  "add a --password flag",
  "htpasswd -c users admin fails",
  "sqlplus / as sysdba",
  "the password is wrong",
  "password: SecretStr",
  "Enter password: authentication failed",
  "the password is unacceptable",
  "connect(user=user, password=password)",
  "{ password: hashedPassword }",
  "DB_PASSWORD = os.getenv('DB_PASSWORD')",
  'password: "Password", forgotPassword: "Forgotten?"',
  'password: "Enter your password"',
  "PWD=/home/me/project",
  "RESET_PASSWORD=true",
  "PASS: test_login",
  "Cookie: theme=dark; lang=en",
  "session=123e4567-e89b-42d3-a456-426614174000",
])("%j holds no login", (text) => expect(holdsSecret(text)).toBe(false));

// One shape for each of secretlint's rules. Each `§` is filled from the pattern beside it.
const SHAPES = [
  ["§§", /A(KIA|SIA|GPA|IDA|ROA|IPA|NPA|NVA|3TX)/, /[A-Z0-9]{16}/],
  ["§§§", /(AWS_SECRET_ACCESS_KEY|secretAccessKey)/, /(=|: | = )/, /[A-Za-z0-9]{40}/],
  ["§_§", /(gh[pousr]|npm)/, /[A-Za-z0-9]{36}/],
  ["github_§_§", /pat/, /[A-Za-z0-9_]{82}/],
  ["https://§:§@github.com/a", /[a-f0-9]{40}/, /x-oauth-basic/],
  ["//registry.test/:_auth§=§", /Token/, /[A-Za-z0-9]{12,40}/],
  ["§-§-§", /(xox[bpaor]|xapp)/, /[0-9]{10,13}/, /[A-Za-z0-9]{24}/],
  ["https://hooks.§.com/services/T§/B§/§", /slack/, /[A-Z0-9]{8}/, /[A-Z0-9]{8}/, /[a-z0-9]{24}/],
  ["§://§:§@db.test.org/a", /(https|ftp)/, /[a-z_-]{3,70}/, /[A-Za-z0-9_-]{6,120}/],
  ["§://§:§@db.test/a", /(mongodb|mysql|postgres)/, /[a-z%+]{3,9}/, /[A-Za-z0-9][\w!#:*]{7,30}/],
  ["sk-§T3Blbk§§", /[A-Za-z0-9]{20}/, /FJ/, /[A-Za-z0-9]{20}/],
  ["sk-§-§T3Blbk§§", /(proj|svcacct|admin)/, /[\w-]{58}/, /FJ/, /[A-Za-z0-9]{58}/],
  ["sk-ant-§-§AA", /api03/, /[\w-]{93}/],
  ["lin_§_§", /api/, /[A-Za-z0-9_]{40}/],
  ["SG.§.§", /[A-Za-z0-9]{22}/, /[A-Za-z0-9]{43}/],
  ["§_§", /shp(pa|ca|at|ss)/, /[a-f0-9]{32}/],
  ["ops_§", { map: (text) => btoa(JSON.stringify({ key: text })), source: "[a-z]{90}" }],
  [
    "-----BEGIN §KEY-----\nMII§\n-----END §KEY-----",
    /RSA PRIVATE /,
    /[A-Za-z0-9]{125}/,
    /RSA PRIVATE /,
  ],
];

test.each(SHAPES)("what secretlint finds in the shape %j is a secret", async (shape, ...parts) => {
  const fills = parts.map(({ source, map = String }) =>
    fc.stringMatching(new RegExp(`^${source}$`), { size: "max" }).map((text) => map(text)),
  );
  const frame = fc.constantFrom("¶", "why does ¶ fail", 'x = "¶";', "用¶ 试试", "```\nA_¶\n```");
  const aws = { id: "@secretlint/secretlint-rule-aws", options: { enableIDScanRule: true } };
  const config = { rules: [{ id: creator.meta.id, rule: creator, rules: [aws] }] };
  let found = 0;
  for (const [around, ...values] of fc.sample(fc.tuple(frame, ...fills), {
    numRuns: 25,
    seed: 11,
  })) {
    const content = around.replace("¶", () => shape.replace(/§/g, () => values.shift()));
    const source = { content, filePath: ".npmrc", contentType: "text" };
    const { messages } = await lintSource({ source, options: { config } });
    if (messages.length === 0) continue;
    found++;
    expect(holdsSecret(content), content).toBe(true);
  }
  expect(found).toBeGreaterThan(4);
});
