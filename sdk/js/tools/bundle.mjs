// Joins a plugin, its packages and the SDK into one module: node bundle.mjs ENTRY NAME OUTPUT, in the project.
import { writeFile } from "node:fs/promises";
import { SourceMap, createRequire } from "node:module";
import { relative, resolve } from "node:path";
import { rolldown } from "rolldown";

const [entry, name, output] = process.argv.slice(2);
const sdk = resolve("sdk/js/src");
const urls = createRequire(import.meta.url).resolve("whatwg-url");
const MAIN = "\0main";

/** For each line of the bundle, the author's "file:line", or 0. The engine knows nothing of source maps. */
function places(code, map) {
  const origins = new SourceMap(JSON.parse(map.toString()));
  return code.split("\n").map((text, line) => {
    const origin = origins.findEntry(line, text.length);
    if (origin.generatedLine !== line || !origin.originalSource) return 0;
    const file = resolve(origin.originalSource);
    return file.startsWith(sdk) || file.startsWith(import.meta.dirname)
      ? 0
      : `${relative(".", file)}:${origin.originalLine + 1}`;
  });
}

/** Skips the browser variants in the packages behind `URL`, which need a browser's whole `TextDecoder`. */
function ownHelper(id, importer) {
  return id.startsWith(".") && importer?.startsWith(import.meta.dirname) ? createRequire(importer).resolve(id) : null;
}

const main = `
  import ${JSON.stringify(resolve(sdk, "globals.ts"))};
  import plugin from ${JSON.stringify(resolve(entry))};
  import { register } from ${JSON.stringify(resolve(sdk, "plugin.ts"))};
  export * from ${JSON.stringify(resolve(sdk, "exports.ts"))};
  register(plugin, ${JSON.stringify(name)});`;

try {
  const bundle = await rolldown({
    input: MAIN,
    platform: "browser",
    external: /^crawlbox:plugin\//,
    transform: { inject: { URL: [urls, "URL"], URLSearchParams: [urls, "URLSearchParams"] } },
    resolve: { alias: { crawlbox: resolve(sdk, "index.ts") } },
    plugins: [
      { name: "main", resolveId: (id) => (id === MAIN ? id : null), load: (id) => (id === MAIN ? main : null) },
      { name: "no-browser-variants", resolveId: ownHelper },
    ],
    onLog(level, log, show) {
      if (log.code !== "UNRESOLVED_IMPORT") return show(level, log);
      throw new Error(`${log.message}\nRun npm install for a package. A plugin has none of Node's own modules.`);
    },
  });
  const options = { format: "esm", dir: ".", sourcemap: "hidden", codeSplitting: false, keepNames: true };
  const [{ code, map }] = (await bundle.generate(options)).output;
  await writeFile(output, `${code}\nglobalThis.crawlboxPlaces = ${JSON.stringify(places(code, map))};\n`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
