import { expect, test } from "vitest";
import { holdsSecret } from "../../src/routing/secrets.ts";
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
