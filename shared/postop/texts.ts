import type { Entity } from '../entities/tagger';
import type { Encoder } from '../text/encoder';

const MAX_REMEMBERED_BYTES = 32 << 20;
const CLAUSE = /[^,;，；、。\s](?:[^,;，；、。\n]*[^,;，；、。\s])?/g;

export type FindEntities = (texts: string[]) => Entity[][];

/** Without a tagger for the language, a diagnosis is taken as a list of entities, as most are. */
export const findClauses: FindEntities = (texts) =>
  texts.map((text) => Array.from(text.matchAll(CLAUSE), (match) => ({ text: match[0], start: match.index })));

/** The coarse vector of each text and the entities of each diagnosis, worked out once. */
export class PostopTexts {
  private readonly vectors = new Map<string, Float32Array>();
  private readonly entities = new Map<string, Entity[]>();
  private bytes = 0;

  constructor(
    private readonly encoder: Encoder,
    private readonly findEntities: FindEntities,
    private readonly mostEntities: number,
  ) {}

  /** Makes `vectorOf` ready for all these texts, and `entitiesOf` for the diagnoses. */
  prepare(texts: readonly string[], diagnoses: readonly string[]): void {
    if (this.bytes > MAX_REMEMBERED_BYTES) {
      this.bytes = 0;
      this.vectors.clear();
      this.entities.clear();
    }
    this.encode(texts);
    const untagged = [...new Set(diagnoses)].filter((text) => !this.entities.has(text));
    if (untagged.length === 0) return;
    const found = this.findEntities(untagged).map((all) => all.slice(0, this.mostEntities));
    for (const { length } of untagged) this.bytes += 2 * length;
    untagged.forEach((text, at) => this.entities.set(text, found[at]));
    this.encode(found.flat().map(({ text }) => text));
  }

  /** The mean of the text's tokens' states, at a length of one for each number on average. Undefined for no text. */
  vectorOf(text: string): Float32Array | undefined {
    return this.vectors.get(text);
  }

  entitiesOf(diagnosis: string): Entity[] {
    return this.entities.get(diagnosis) ?? [];
  }

  private encode(texts: readonly string[]): void {
    const { encoder } = this;
    const fresh = [...new Set(texts)].filter((text) => text !== '' && !this.vectors.has(text));
    encoder.frozenStates(fresh.map((text) => encoder.idsOf(text))).forEach((states, at) => {
      const sum = new Float32Array(encoder.width);
      this.bytes += 2 * fresh[at].length + sum.byteLength;
      for (let index = 0; index < states.length; index++) sum[index % sum.length] += states[index];
      const scale = Math.sqrt(sum.length) / Math.hypot(...sum);
      this.vectors.set(
        fresh[at],
        sum.map((value) => scale * value),
      );
    });
  }
}
