import type { Command } from "commander";
import { peekCatalog } from "../codex/catalog.ts";
import {
  checkConfig,
  saveConfigFile,
  setConfigAside,
  withDefaultSlugs,
  withSetting,
} from "../config/edit.ts";
import { loadConfig, readConfigFile } from "../config/load.ts";
import { configuredPairs, newestLike } from "../config/models.ts";
import { defaultConfig } from "../config/schema.ts";
import { findModel, requirePair } from "../domain/catalog.ts";
import { examples } from "./help.ts";

export function addConfig(program: Command): void {
  const config = program
    .command("config")
    .description("show or change TokenX's settings")
    .addHelpText("after", examples("tokenx config set routes.standard.reasoningEffort medium"));
  config
    .command("show")
    .description("print every setting as JSON")
    .addHelpText("after", examples("tokenx config show"))
    .action(() => console.log(JSON.stringify(loadConfig(), null, 2)));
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
  const file = withSetting(readConfigFile(), key, value);
  const pair = new Map(configuredPairs(checkConfig(file))).get(modelKey);
  if (catalog && pair) requirePair(catalog, pair);
  saveConfigFile(file);
  console.log(`${key} = ${value}`);
}

async function reset(): Promise<void> {
  const file = withDefaultSlugs({}, await peekCatalog());
  const backup = setConfigAside();
  saveConfigFile(file);
  console.log(`The config is reset.${backup ? ` The old one is saved as ${backup}.` : ""}`);
}
