// The matrix product, in blocks that fit the caches. It works in the memory of TensorFlow.js's WebAssembly backend, so
// nothing in this folder may have static data. Each sum runs in one order, whatever the other rows and columns are.

const TILE_ROWS: usize = 4;
const TILE_COLUMNS: usize = 8;
const BLOCK_ROWS: usize = 128;
const BLOCK_COLUMNS: usize = 256;
const BLOCK_DEPTH: usize = 384;
const FEW_ROWS: usize = 16;

export function scratchFloats(): usize {
  return (BLOCK_ROWS + BLOCK_COLUMNS) * BLOCK_DEPTH + TILE_ROWS * TILE_COLUMNS;
}

/** c [rows, columns] = a [rows, depth] · b [depth, columns], where a or b may be stored transposed. */
export function multiply(
  a: usize,
  b: usize,
  c: usize,
  rows: usize,
  columns: usize,
  depth: usize,
  transposeA: bool,
  transposeB: bool,
  scratch: usize,
): void {
  const aRow: usize = transposeA ? 4 : depth * 4;
  const aStep: usize = transposeA ? rows * 4 : 4;
  const bColumn: usize = transposeB ? depth * 4 : 4;
  const bStep: usize = transposeB ? 4 : columns * 4;
  const packedA = scratch;
  const packedB = packedA + BLOCK_ROWS * BLOCK_DEPTH * 4;
  const edge = packedB + BLOCK_COLUMNS * BLOCK_DEPTH * 4;
  if (
    transposeB &&
    rows <= FEW_ROWS &&
    columns % TILE_ROWS == 0 &&
    depth > 0 &&
    FEW_ROWS * depth * 4 <= edge - scratch
  ) {
    pack(a, aRow, aStep, rows, depth, TILE_COLUMNS, packedA);
    multiplyFew(packedA, b, c, rows, columns, depth, edge);
    return;
  }
  memory.fill(c, 0, rows * columns * 4);

  for (let k: usize = 0; k < depth; k += BLOCK_DEPTH) {
    const steps = min(BLOCK_DEPTH, depth - k);
    for (let left: usize = 0; left < columns; left += BLOCK_COLUMNS) {
      const width = min(BLOCK_COLUMNS, columns - left);
      pack(b + left * bColumn + k * bStep, bColumn, bStep, width, steps, TILE_COLUMNS, packedB);
      for (let top: usize = 0; top < rows; top += BLOCK_ROWS) {
        const height = min(BLOCK_ROWS, rows - top);
        if (left == 0 || rows > BLOCK_ROWS)
          pack(a + top * aRow + k * aStep, aRow, aStep, height, steps, TILE_ROWS, packedA);
        for (let i: usize = 0; i < height; i += TILE_ROWS) {
          for (let j: usize = 0; j < width; j += TILE_COLUMNS) {
            const to = c + ((top + i) * columns + left + j) * 4;
            const tileRows = min(TILE_ROWS, height - i);
            const tileBytes = min(TILE_COLUMNS, width - j) * 4;
            if (tileRows == TILE_ROWS && tileBytes == TILE_COLUMNS * 4) {
              addPacked(packedA + i * steps * 4, packedB + j * steps * 4, steps, to, columns * 4);
              continue;
            }
            copyRows(to, columns * 4, edge, TILE_COLUMNS * 4, tileRows, tileBytes);
            addPacked(packedA + i * steps * 4, packedB + j * steps * 4, steps, edge, TILE_COLUMNS * 4);
            copyRows(edge, TILE_COLUMNS * 4, to, columns * 4, tileRows, tileBytes);
          }
        }
      }
    }
  }
}

/** One short text takes as long to pack the weights as to use them. So the sides change places, and b is read as it lies. */
function multiplyFew(packedA: usize, b: usize, c: usize, rows: usize, columns: usize, depth: usize, tile: usize): void {
  for (let j: usize = 0; j < columns; j += TILE_ROWS) {
    for (let i: usize = 0; i < rows; i += TILE_COLUMNS) {
      memory.fill(tile, 0, TILE_ROWS * TILE_COLUMNS * 4);
      inline.always(addTile(b + j * depth * 4, depth * 4, 4, packedA + i * depth * 4, depth, tile, TILE_COLUMNS * 4));
      for (let row: usize = 0; row < min(TILE_COLUMNS, rows - i); row++)
        copyRows(tile + row * 4, TILE_COLUMNS * 4, c + ((i + row) * columns + j) * 4, 4, TILE_ROWS, 4);
    }
  }
}

function copyRows(from: usize, fromRow: usize, to: usize, toRow: usize, rows: usize, bytes: usize): void {
  for (let row: usize = 0; row < rows; row++) {
    for (let at: usize = 0; at < bytes; at += 4)
      store<f32>(to + row * toRow + at, load<f32>(from + row * fromRow + at));
  }
}

/** Lays `lanes` rows or columns out in panels of `panel` lanes, a step after a step, padded with zeros. */
function pack(from: usize, lane: usize, step: usize, lanes: usize, steps: usize, panel: usize, into: usize): void {
  const stride = panel * 4;
  for (let first: usize = 0; first < ((lanes + panel - 1) & ~(panel - 1)); first += 4) {
    const source = from + first * lane;
    const to = into + ((first & ~(panel - 1)) * steps + (first & (panel - 1))) * 4;
    let k: usize = 0;
    if (first + 4 <= lanes && lane == 4) {
      for (; k < steps; k++) v128.store(to + k * stride, v128.load(source + k * step));
    } else if (first + 4 <= lanes) {
      for (; k + 4 <= steps; k += 4) transposeFour(source + k * 4, lane, to + k * stride, stride);
    }
    for (; k < steps; k++) {
      for (let n: usize = 0; n < 4; n++) {
        store<f32>(to + k * stride + n * 4, first + n < lanes ? load<f32>(source + n * lane + k * step) : 0);
      }
    }
  }
}

function transposeFour(from: usize, fromRow: usize, to: usize, toRow: usize): void {
  const a = v128.load(from);
  const b = v128.load(from + fromRow);
  const c = v128.load(from + 2 * fromRow);
  const d = v128.load(from + 3 * fromRow);
  const abLow = v128.shuffle<f32>(a, b, 0, 4, 1, 5);
  const cdLow = v128.shuffle<f32>(c, d, 0, 4, 1, 5);
  const abHigh = v128.shuffle<f32>(a, b, 2, 6, 3, 7);
  const cdHigh = v128.shuffle<f32>(c, d, 2, 6, 3, 7);
  v128.store(to, v128.shuffle<f64>(abLow, cdLow, 0, 2));
  v128.store(to + toRow, v128.shuffle<f64>(abLow, cdLow, 1, 3));
  v128.store(to + 2 * toRow, v128.shuffle<f64>(abHigh, cdHigh, 0, 2));
  v128.store(to + 3 * toRow, v128.shuffle<f64>(abHigh, cdHigh, 1, 3));
}

function addPacked(a: usize, b: usize, steps: usize, c: usize, row: usize): void {
  inline.always(addTile(a, 4, TILE_ROWS * 4, b, steps, c, row));
}

/** Adds the product of four lanes of a and a panel to four rows of eight, which stay in registers throughout. */
function addTile(a: usize, lane: usize, step: usize, b: usize, steps: usize, c: usize, row: usize): void {
  let low0 = v128.load(c);
  let high0 = v128.load(c, 16);
  let low1 = v128.load(c + row);
  let high1 = v128.load(c + row, 16);
  let low2 = v128.load(c + 2 * row);
  let high2 = v128.load(c + 2 * row, 16);
  let low3 = v128.load(c + 3 * row);
  let high3 = v128.load(c + 3 * row, 16);
  const end = a + steps * step;
  let left = a;
  let right = b;
  do {
    const low = v128.load(right);
    const high = v128.load(right, 16);
    let x = v128.load32_splat(left);
    low0 = f32x4.add(low0, f32x4.mul(x, low));
    high0 = f32x4.add(high0, f32x4.mul(x, high));
    x = v128.load32_splat(left + lane);
    low1 = f32x4.add(low1, f32x4.mul(x, low));
    high1 = f32x4.add(high1, f32x4.mul(x, high));
    x = v128.load32_splat(left + 2 * lane);
    low2 = f32x4.add(low2, f32x4.mul(x, low));
    high2 = f32x4.add(high2, f32x4.mul(x, high));
    x = v128.load32_splat(left + 3 * lane);
    low3 = f32x4.add(low3, f32x4.mul(x, low));
    high3 = f32x4.add(high3, f32x4.mul(x, high));
    left += step;
    right += 32;
  } while (left < end);
  v128.store(c, low0);
  v128.store(c, high0, 16);
  v128.store(c + row, low1);
  v128.store(c + row, high1, 16);
  v128.store(c + 2 * row, low2);
  v128.store(c + 2 * row, high2, 16);
  v128.store(c + 3 * row, low3);
  v128.store(c + 3 * row, high3, 16);
}
