/** Conversions between what authors write and what the contract takes. */

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export type Bytes = string | Uint8Array;

/** The bindings run in a realm of their own, so `instanceof` does not know their arrays. */
export function toBytes(value: Bytes): Uint8Array {
  return ArrayBuffer.isView(value) ? value : encoder.encode(value);
}

export function toText(bytes: Uint8Array | undefined): string | undefined {
  return bytes && decoder.decode(bytes);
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

export function fromJson<T>(json: string | undefined): T | undefined {
  return json === undefined ? undefined : JSON.parse(json);
}
