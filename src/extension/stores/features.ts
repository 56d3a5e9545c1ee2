import type { Feature } from "../feature";
import { registerFirstNan } from "./firstNan";
import { registerIgnoredStores } from "./ignoredStores";
import { registerStoreAdvice } from "./storeAdvice";
import { registerWatchedElements } from "./watchedElements";

export const STORE_FEATURES: Feature[] = [
  registerFirstNan,
  registerIgnoredStores,
  registerStoreAdvice,
  registerWatchedElements,
];
