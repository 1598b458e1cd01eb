import type { Command } from "commander";
import { peekCatalog } from "../codex/catalog.ts";
import {
  editConfigFile,
  replaceConfigFile,
  settingOf,
  withDefaultSlugs,
  withoutSetting,
  withSetting,
} from "../config/edit.ts";
import { loadConfig } from "../config/load.ts";
import { configuredPairs, newestLike } from "../config/models.ts";
import { defaultConfig, parseConfig } from "../config/schema.ts";
import { findModel, requirePair } from "../domain/catalog.ts";
import { openCommandContext } from "./context.ts";
import { examples } from "./help.ts";

export function addConfig(program: Command): void {
  const config = program
    .command("config")
    .description("show or change TokenX's settings")
    .addHelpText("after", examples("tokenx config set routes.standard.reasoningEffort medium"));
  config
    .command("show")
    .description("print every setting that applies in this folder, as JSON")
    .addHelpText("after", examples("tokenx config show"))
    .action(async () => {
      const { $schema, ...settings } = (await openCommandContext()).config;
      print(settings);
    });
  config
    .command("get")
    .description("print one setting as it applies in this folder")
    .argument("<key>", "a dotted key from `config show`")
    .addHelpText("after", examples("tokenx config get routes.deep.model"))
    .action(async (key: string) => print(settingOf((await openCommandContext()).config, key)));
  config
    .command("set")
    .description("change one setting")
    .argument("<key>", "a dotted key from `config show`")
    .argument("<value>", "a word, a number, true, false, or JSON for a list")
    .addHelpText(
      "after",
      examples(
        "tokenx config set routing.smartClassifier.enabled false",
        `tokenx config set routing.rules.deep.paths '["payments/**"]'`,
      ),
    )
    .action(set);
  config
    .command("unset")
    .description("put one setting, or a section, back to its default")
    .argument("<key>", "a dotted key from `config show`")
    .addHelpText("after", examples("tokenx config unset routes.deep"))
    .action(unset);
  config
    .command("reset")
    .description("go back to the defaults, keeping a backup")
    .addHelpText("after", examples("tokenx config reset"))
    .action(reset);
}

async function set(key: string, text: string): Promise<void> {
  const modelKey = key.replace(/\.reasoningEffort$/, ".model");
  const catalog = new Map(configuredPairs(defaultConfig())).has(modelKey) && (await peekCatalog());
  const name = catalog && !findModel(catalog, text) ? text.toLowerCase() : text;
  const isFamily = catalog && key === modelKey && !name.includes("-");
  const value = (isFamily && newestLike(catalog, name)) || name;
  await editConfigFile((before) => {
    const file = withSetting(before, key, value);
    const pair = new Map(configuredPairs(parseConfig(file))).get(modelKey);
    if (catalog && pair) requirePair(catalog, pair);
    return file;
  });
  console.log(`${key} = ${value}`);
  await noteProjectValue(key);
}

async function noteProjectValue(key: string): Promise<void> {
  // The setting is saved, so a project that cannot be read is no failure of this command.
  const here = await openCommandContext().catch(() => undefined);
  const value = here && JSON.stringify(settingOf(here.config, key));
  if (!value || value === JSON.stringify(settingOf(loadConfig(), key))) return;
  console.log(`In this project it stays ${value}, which .codex/tokenx.json sets.`);
}

async function unset(key: string): Promise<void> {
  const holdsModel = configuredPairs(defaultConfig()).some(([other]) =>
    `${other}.`.startsWith(`${key}.`),
  );
  const catalog = holdsModel && (await peekCatalog());
  await editConfigFile((before) => {
    const file = withoutSetting(before, key);
    return catalog ? withDefaultSlugs(file, catalog) : file;
  });
  console.log(`${key} is unset.`);
}

async function reset(): Promise<void> {
  const backup = await replaceConfigFile(withDefaultSlugs({}, await peekCatalog()));
  console.log(`The config is reset.${backup ? ` The old one is saved as ${backup}.` : ""}`);
}

const print = (value: unknown): void =>
  console.log(typeof value === "string" ? value : JSON.stringify(value, null, 2));
