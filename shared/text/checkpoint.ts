import { Tokenizer } from '@huggingface/tokenizers';
import { createHash } from 'node:crypto';
import { fstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { messageOf, UserError } from '../errors';
import { readJsonFile } from '../json-file';
import { type Entry, type Floats, headerEnd, type Parameters, parseHeader } from '../model/safetensors';

const configSchema = z.object({
  model_type: z.enum(['bert', 'roberta', 'xlm-roberta', 'electra', 'ernie']),
  hidden_size: z.int().positive(),
  num_hidden_layers: z.int().positive(),
  num_attention_heads: z.int().positive(),
  max_position_embeddings: z.int().min(8),
  hidden_act: z.enum(['gelu', 'relu']).default('gelu'),
  layer_norm_eps: z.number().default(1e-12),
  pad_token_id: z.int().default(1),
  position_embedding_type: z.literal('absolute').optional(),
  use_task_id: z.boolean().default(false),
});

export type Config = z.infer<typeof configSchema>;

/** How many bytes a number takes, and how to widen some to 32 bits. */
const FORMATS: Partial<Record<string, [bytes: number, widen: (stored: ArrayBuffer) => Float32Array]>> = {
  F32: [4, (stored) => new Float32Array(stored)],
  BF16: [2, (stored) => new Float32Array(Uint32Array.from(new Uint16Array(stored), (bits) => bits << 16).buffer)],
  F16: [2, (stored) => Float32Array.from(new Uint16Array(stored), fromHalf)],
};

function fromHalf(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  return (bits >> 15 ? -1 : 1) * (exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25));
}

/** A checkpoint with a task's head has the family's name before each weight, and old ones say gamma and beta. */
function plainName(name: string): string {
  return name
    .replace(/^(bert|roberta|electra|ernie)\./, '')
    .replace(/\.gamma$/, '.weight')
    .replace(/\.beta$/, '.bias');
}

/** A pretrained BERT-family encoder on disk. Its weights are read only as they are asked for. */
export class Checkpoint {
  readonly config: Config;
  readonly tokenizer: Tokenizer;
  private readonly file: number;
  private readonly size: number;
  private readonly start: number;
  private readonly header: Map<string, Entry>;

  constructor(private readonly folder: string) {
    const json = (name: string): object => readJsonFile(join(folder, name), "encoder's file") as object;
    try {
      this.config = configSchema.parse(json('config.json'));
      this.tokenizer = new Tokenizer(json('tokenizer.json'), {});
      this.file = openSync(join(folder, 'model.safetensors'), 'r');
      this.size = fstatSync(this.file).size;
      this.start = headerEnd(Buffer.from(this.bytesAt(0, 8)));
      const header = parseHeader(new TextDecoder().decode(this.bytesAt(8, this.start - 8)));
      this.header = new Map(header.map(([name, entry]) => [plainName(name), entry]));
    } catch (error) {
      if (error instanceof UserError) throw error;
      const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
      throw this.unusable(issue ? `config.json: ${issue.path.join('.')}: ${issue.message}` : messageOf(error));
    }
  }

  /** Tells this checkpoint from any other, as no training leaves the biases and norms of its layers as they were. */
  fingerprint(): string {
    const names = [...this.header.keys()].filter((name) => /^encoder\..*(bias|LayerNorm\.weight)$/.test(name));
    const hash = createHash('sha256');
    for (const name of names.sort()) hash.update(this.tensor(name).values);
    return hash.digest('hex').slice(0, 16);
  }

  /** The weights whose names start with `prefix`. */
  parameters(prefix: string): Parameters {
    const names = [...this.header.keys()].filter((name) => name.startsWith(prefix));
    return Object.fromEntries(names.sort().map((name) => [name, this.tensor(name)]));
  }

  /** A whole tensor, or one row of a matrix. */
  tensor(name: string, row?: number): Floats {
    const entry = this.header.get(name);
    const format = FORMATS[entry?.dtype ?? ''];
    if (!entry || !format) throw this.unusable(`model.safetensors has no floats named ${name}`);
    if (row !== undefined && !(row < entry.shape[0])) throw this.unusable(`${name} has no row ${row}`);
    const shape = row === undefined ? entry.shape : entry.shape.slice(1);
    const bytes = shape.reduce((a, b) => a * b, format[0]);
    return { shape, values: format[1](this.bytesAt(this.start + entry.data_offsets[0] + (row ?? 0) * bytes, bytes)) };
  }

  private bytesAt(position: number, length: number): ArrayBuffer {
    if (position + length > this.size) throw this.unusable('model.safetensors is cut short');
    const bytes = new Uint8Array(length);
    readSync(this.file, bytes, 0, length, position);
    return bytes.buffer;
  }

  private unusable(cause: string): UserError {
    return new UserError(`${this.folder} holds no BERT, RoBERTa, ELECTRA or ERNIE encoder that can be used: ${cause}`);
  }
}
