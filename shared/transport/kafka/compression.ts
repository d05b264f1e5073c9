import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { Compression } from './options';

/** Far above any producer's batch, and small enough to hold. */
const MAX_BATCH_BYTES = 128 * 1024 * 1024;

/** Java's producer wraps Snappy blocks in this header and their lengths. librdkafka's sends one bare block. */
const SNAPPY_JAVA_MAGIC = Buffer.from('82534e4150505900', 'hex');
const SNAPPY_JAVA_HEADER_BYTES = 16;

type Packing = Exclude<Compression, 'none'>;

interface Compressor {
  compress(bytes: Buffer): Buffer | Promise<Buffer>;
  decompress(bytes: Buffer): Buffer | Promise<Buffer>;
}

const LOADERS: Record<Packing, () => Promise<Compressor>> = {
  gzip: () =>
    Promise.resolve({
      compress: promisify(gzip),
      decompress: (bytes) => promisify(gunzip)(bytes, { maxOutputLength: MAX_BATCH_BYTES }),
    }),

  async snappy() {
    const { compressSync, uncompressSync } = await import('snappy');
    const unpack = (block: Buffer): Buffer => uncompressSync(block) as Buffer;
    return {
      compress: compressSync,
      decompress(bytes) {
        if (!SNAPPY_JAVA_MAGIC.equals(bytes.subarray(0, SNAPPY_JAVA_MAGIC.length))) return unpack(bytes);
        const blocks: Buffer[] = [];
        for (let at = SNAPPY_JAVA_HEADER_BYTES; at < bytes.length; at += 4 + bytes.readUInt32BE(at)) {
          blocks.push(unpack(bytes.subarray(at + 4, at + 4 + bytes.readUInt32BE(at))));
        }
        return Buffer.concat(blocks);
      },
    };
  },

  async lz4() {
    const { compressFrameSync, decompressFrameSync } = await import('lz4-napi');
    return { compress: compressFrameSync, decompress: decompressFrameSync };
  },

  async zstd() {
    const { init, compress, decompress } = await import('@bokuweb/zstd-wasm');
    await init();
    return {
      compress: (bytes) => Buffer.from(compress(bytes, 3)),
      decompress(bytes) {
        // Java's frames do not state their size, and the library needs it beforehand.
        for (let size = 1024 * 1024; ; size *= 2) {
          try {
            return Buffer.from(decompress(bytes, { defaultHeapSize: size }));
          } catch (error) {
            if (size >= MAX_BATCH_BYTES) throw error;
          }
        }
      },
    };
  },
};

const loaded: Partial<Record<Packing, Promise<Compressor>>> = {};

export async function compress(packing: Packing, bytes: Buffer): Promise<Buffer> {
  return (await (loaded[packing] ??= LOADERS[packing]())).compress(bytes);
}

/** Undefined where the bytes are at fault. A library that does not load is our fault, and throws. */
export async function decompress(packing: Packing, bytes: Buffer): Promise<Buffer | undefined> {
  const compressor = await (loaded[packing] ??= LOADERS[packing]());
  try {
    const plain = await compressor.decompress(bytes);
    return plain.length > MAX_BATCH_BYTES ? undefined : plain;
  } catch {
    return undefined;
  }
}
