/** Fills a plugin's fields from its config. The command line has only text, so text may stand for any value. */

const SWITCHES: Record<string, boolean> = { True: true, False: false, 1: true, 0: false };
const NOT_CONFIG = ["allowedDomains", "settings"];

/** Makes max-pages, max_pages and maxPages the same key. */
function spelling(key: string): string {
  return key.replace(/[-_]/g, "").toLowerCase();
}

function typeOf(value: unknown): string {
  return Array.isArray(value) ? "list" : value === null ? "undefined" : typeof value;
}

function spelled(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

function read(key: string, value: unknown, preset: unknown): unknown {
  const type = typeOf(preset);
  if (type === "undefined") return value;
  const found = [value, spelled(value), SWITCHES[String(value)], [value]].find((reading) => typeOf(reading) === type);
  if (found === undefined) throw new TypeError(`${key}: expected a ${type}, not ${JSON.stringify(value)}`);
  return found;
}

export function configure(plugin: Record<string, unknown>, config: Record<string, unknown>): void {
  const fields = Object.keys(plugin).filter((key) => typeof plugin[key] !== "function" && !NOT_CONFIG.includes(key));
  for (const [key, value] of Object.entries(config)) {
    const field = [...fields, "startUrls"].find((name) => spelling(name) === spelling(key));
    if (field === undefined) throw new TypeError(`unknown key ${key}; it takes ${fields.join(", ") || "none"}`);
    if (field !== "startUrls") plugin[field] = read(key, value, plugin[field]);
    else if (String(value) !== "") plugin.startUrls = read(key, value, []);
  }
}
