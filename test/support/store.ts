import { openStore } from "../../src/store/store.ts";

export const withStore = (work) => work(openStore());
