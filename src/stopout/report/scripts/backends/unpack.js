// Reads back the columns that packing.py wrote.
const ARRAYS = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float32: Float32Array,
};

function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

async function unpackColumn(column) {
  const words = column.words && (await inflate(column.words).json());
  if (!column.numbers) return words;
  const numbers = new ARRAYS[column.type](await inflate(column.numbers).arrayBuffer());
  if (!words) return column.type === "uint64" ? Float64Array.from(numbers, Number) : numbers;
  const cells = new Array(numbers.length);
  for (let at = 0; at < cells.length; at++) cells[at] = words[numbers[at]];
  return cells;
}

async function mapValues(object, change) {
  const changed = Object.entries(object).map(async ([name, value]) => [name, await change(value)]);
  return Object.fromEntries(await Promise.all(changed));
}

const unpack = (tables) => mapValues(tables, (table) => mapValues(table, unpackColumn));
