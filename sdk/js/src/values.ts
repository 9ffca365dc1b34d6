/** Conversions between what authors write and what the contract takes. */

export type Bytes = string | Uint8Array;

/** One character in well-formed UTF-8 (RFC 3629, section 4), or else one stray byte. */
const NOT_ASCII =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf])[\x80-\xbf]|[\x80-\xff]/g;
const MOST_ARGUMENTS = 8192;

export function toBytes(value: Bytes): Uint8Array {
  if (value instanceof Uint8Array) return value;
  const binary = unescape(encodeURIComponent(String(value).toWellFormed()));
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

export function toText(bytes: Uint8Array | null): string | null {
  if (bytes === null) return null;
  let binary = "";
  for (let i = 0; i < bytes.length; i += MOST_ARGUMENTS) {
    binary += Reflect.apply(String.fromCharCode, null, bytes.subarray(i, i + MOST_ARGUMENTS));
  }
  return binary.replace(NOT_ASCII, (found) => (found.length > 1 ? decodeURIComponent(escape(found)) : "\uFFFD"));
}

const { rawJSON } = JSON as unknown as { rawJSON(text: string): unknown };

/** A BigInt becomes a JSON number. */
export function toJson(value: unknown): string {
  try {
    return JSON.stringify(value) ?? "null";
  } catch {
    // A replacer is slow, so it waits until it is needed.
    return JSON.stringify(value, (_, inner) => (typeof inner === "bigint" ? rawJSON(String(inner)) : inner));
  }
}

/** An integer that a number would round, such as an ID from another plugin, becomes a BigInt. */
export function parseItem(json: string): Record<string, unknown> {
  // A reviver is slow, and such an integer has at least 16 digits.
  if (!/\d{16}/.test(json)) return JSON.parse(json);
  return JSON.parse(json, (_, value, { source = "" }: { source?: string } = {}) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value,
  );
}

export function fromJson<T>(json: string | null): T | undefined {
  return json === null ? undefined : JSON.parse(json);
}
