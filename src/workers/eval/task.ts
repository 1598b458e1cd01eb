/** A small project and a job on it, with a check that needs no judge. */
export type EvalTask = {
  id: string;
  task: string;
  files: Record<string, string>;
  /** The files that a solver has reason to read. */
  relevant: string[];
} & (
  | {
      kind: "answer" | "cause";
      /** The answer's last line, ignoring case, spaces and quotes. */
      expected: string;
    }
  | {
      kind: "code";
      criteria: string[];
      /** A script that the worker is not given. It runs in the project, with `assert` at hand. */
      check: string;
    }
);

/** Unrelated files in every project, so that a needless read is possible. */
export const BYSTANDERS: Record<string, string> = {
  "package.json": '{ "name": "shop", "private": true, "type": "commonjs" }\n',
  "docs/style.md": "# Style\n\nTwo spaces, double quotes, short functions.\n",
  "docs/team.md": "# Rota\n\nReleases go out on Tuesdays.\n",
  "lib/banner.js": 'exports.banner = (name) => "*** " + name + " ***";\n',
  "lib/palette.js": 'exports.palette = { ink: "#111", paper: "#fafafa" };\n',
};
