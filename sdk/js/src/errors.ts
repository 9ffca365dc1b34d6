/** Says where in the author's files an exception came from. */

/** Added by the bundler: for each line of the bundle, the author's "file:line", or 0. */
declare const crawlboxPlaces: (string | 0)[];

const MOST_FRAMES = 8;

export function explain(error: unknown): string {
  if (!(error instanceof Error)) return `uncaught ${typeof error === "string" ? error : JSON.stringify(error)}`;
  const lines = Array.from((error.stack ?? "").matchAll(/bundle\.js:(\d+)/g), (match) => Number(match[1]));
  const places = lines.map((line) => crawlboxPlaces[line - 1]).filter(Boolean);
  const text = "payload" in error ? error.message : String(error);
  return places.length > 0 ? `${text} (at ${places.slice(0, MOST_FRAMES).join(", from ")})` : text;
}
