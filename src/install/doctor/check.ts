import { type Catalog, requirePair } from "../../domain/catalog.ts";
import { errorMessage } from "../../domain/errors.ts";
import { formatPair, type Pair } from "../../domain/pairs.ts";

export interface Check {
  name: string;
  status: "ok" | "warn" | "fail";
  detail: string;
  fix?: string;
}

export const ok = (name: string, detail: string): Check => ({ name, status: "ok", detail });

export const warn = (name: string, detail: string, fix: string): Check => ({
  name,
  status: "warn",
  detail,
  fix,
});

export const fail = (name: string, detail: string, fix: string): Check => ({
  name,
  status: "fail",
  detail,
  fix,
});

export function pairCheck(name: string, key: string, pair: Pair, catalog: Catalog): Check {
  try {
    return ok(name, formatPair(requirePair(catalog, pair)));
  } catch (error) {
    return fail(name, errorMessage(error), `Pick another with \`tokenx config set ${key} VALUE\`.`);
  }
}
