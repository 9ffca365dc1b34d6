/** The one plugin of this component, and what it tells the host. */

import { Activation } from "crawlbox:plugin/setup@0.1.0";

import { configure } from "./config.ts";
import { connectGlobals } from "./globals.ts";
import { Handle } from "./handles.ts";
import { settled } from "./results.ts";
import type { Plugin } from "./roles.ts";
import { toJson } from "./values.ts";

const DEFAULT_ORDER = 543;
const HOOKS: Record<string, (keyof Plugin)[]> = {
  "downloader-middleware": ["processRequest", "processResponse", "processException"],
  "spider-middleware": ["processStartRequests", "processSpiderInput", "processSpiderOutput", "processSpiderException"],
  pipeline: ["processItem"],
};

let type: typeof Plugin;
let name: string;
export let plugin: Plugin & Record<string, unknown>;

export function register(exported: typeof Plugin, pluginName: string): void {
  if (typeof exported !== "function") throw new TypeError("the default export must be a class that extends Plugin");
  [type, name] = [exported, pluginName];
}

function isSpider(): boolean {
  // A hook may be a field, which only an instance has. If none can be made, `open` says why.
  try {
    plugin ??= new type() as typeof plugin;
    return Boolean(plugin.parse || plugin.start);
  } catch {
    return "parse" in type.prototype || "start" in type.prototype;
  }
}

export function describe(): object {
  return { name, version: type.version ?? "0.1.0", isSpider: isSpider(), wantedGrants: type.wantedGrants ?? [] };
}

export function open(config: string): Activation {
  connectGlobals();
  plugin ??= new type() as typeof plugin;
  configure(plugin, JSON.parse(config));
  settled(plugin.open?.());
  const activation = new Handle(new Activation());
  if (type.stateless) activation.use().setStateless();
  if (isSpider()) addSpider(activation.use());
  for (const [role, hooks] of Object.entries(HOOKS)) {
    const used = hooks.filter((hook) => plugin[hook]).map((hook) => [hook, true]);
    if (used.length > 0) activation.use().addPart("", role, type.order ?? DEFAULT_ORDER, Object.fromEntries(used));
  }
  return activation.give();
}

function addSpider(activation: Activation): void {
  activation.addPart("", "spider", 0, { start: true, parse: true, onError: true, onIdle: Boolean(plugin.onIdle) });
  if (plugin.allowedDomains) activation.setDomains(plugin.allowedDomains);
  for (const [setting, value] of Object.entries(plugin.settings ?? {})) activation.setSetting(setting, toJson(value));
}
