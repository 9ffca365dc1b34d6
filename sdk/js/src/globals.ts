/** The globals that programs expect and the engine lacks. The bundler adds `URL` where it is used. */

import { log, random } from "crawlbox:plugin/system@0.1.0";

import { toBytes, toJson, toText } from "./values.ts";

type Level = Parameters<typeof log>[0];

/** A module's top level runs during the build, where there is no host. Its lines wait here. */
let early: [Level, string][] | undefined = [];

function shown(value: unknown): string {
  try {
    return typeof value === "object" && !(value instanceof Error) ? toJson(value) : String(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

function printer(level: Level): (...values: unknown[]) => void {
  return (...values) => {
    const line = values.map(shown).join(" ").toWellFormed();
    if (early) early.push([level, line]);
    else log(level, line);
  };
}

Object.assign(globalThis, {
  console: {
    debug: printer("debug"),
    log: printer("info"),
    info: printer("info"),
    warn: printer("warning"),
    error: printer("error"),
  },
  TextEncoder: class {
    encode = (text: string = ""): Uint8Array => toBytes(String(text));
  },
  TextDecoder: class {
    constructor(label: string = "utf-8") {
      if (!/^utf-?8$/i.test(label)) throw new RangeError(`a plugin can decode only UTF-8, not ${label}`);
    }

    decode = (bytes: ArrayBuffer | Uint8Array): string =>
      toText(bytes instanceof Uint8Array ? bytes : new Uint8Array(bytes)) ?? "";
  },
});

/** Called once the host is there. */
export function connectGlobals(): void {
  for (const line of early ?? []) log(...line);
  early = undefined;
  // The engine's own generator was seeded during the build, and would repeat itself in every instance.
  Math.random = () => Number(random() >> 11n) / 2 ** 53;
}
