import { z } from 'zod';
import type { Attention } from '../../schemas/records';
import { thresholdsSchema } from '../alerts/bands';
import { sigmoid } from '../evaluation/metrics';
import type { ModelFolder } from '../model/folder';
import { type Parameters, underPrefix } from '../model/safetensors';
import { chunked } from '../tensorflow/fit';
import { encoderSchema } from '../text/encoder';
import { type Case, inputsSchema, readCase } from './case';
import { type Member, memberOf, type RiskNetwork } from './network';
import type { SheetRow } from './sheet';
import { Wide } from './wide';

const BATCH_CASES = 128;
const CACHED_CHARACTERS = 16_000;
const MOST_REASONS = 5;

const outcomeSchema = z.object({
  name: z.string(),
  /** risk = σ(slope·(wideShare·the wide model's logit + (1 − wideShare)·the networks' mean logit) + intercept) */
  wideShare: z.number().min(0).max(1),
  slope: z.number(),
  intercept: z.number(),
  thresholds: thresholdsSchema,
});

export const riskManifestSchema = inputsSchema.extend({
  encoder: encoderSchema,
  members: z.int().min(1),
  outcomes: z.array(outcomeSchema).min(1),
});

export type Outcome = z.infer<typeof outcomeSchema>;
export type RiskManifest = z.infer<typeof riskManifestSchema>;

/** A variable or a mention, and how much lower a risk would be without it. */
export interface Factor {
  column: string;
  /** Null for a variable. */
  mention: string | null;
  effect: number;
}

export function blend(
  { wideShare, slope, intercept }: Omit<Outcome, 'name' | 'thresholds'>,
  deep: number,
  wide: number,
): number {
  return sigmoid(slope * (wideShare * wide + (1 - wideShare) * deep) + intercept);
}

/** For each case, a member's logit for each outcome. */
export function logitsOf(network: RiskNetwork, member: Member, cases: readonly Case[]): number[][] {
  return chunked(cases, BATCH_CASES).flatMap((batch) => {
    const logits = Array.from(network.logits(batch, member));
    return chunked(logits, logits.length / batch.length);
  });
}

/** Runs of cases whose texts the encoder can remember until every member has read them. */
function* withinCache(cases: readonly Case[]): Generator<Case[]> {
  let [run, texts, characters] = [[] as Case[], new Set<string>(), 0];
  for (const each of cases) {
    if (characters > CACHED_CHARACTERS) {
      yield run;
      [run, texts, characters] = [[], new Set(), 0];
    }
    run.push(each);
    for (const text of each.texts) characters += texts.has(text) ? 0 : text.length;
    for (const text of each.texts) texts.add(text);
  }
  if (run.length > 0) yield run;
}

/** A trained postoperative or screening model: the networks of its folds, and the wide model beside them. */
export class RiskModel {
  readonly id: string;
  readonly manifest: RiskManifest;
  private readonly members: Member[];
  private readonly wide: Wide;
  private readonly wideParameters: Parameters;

  constructor(
    { id, manifest, tensors }: ModelFolder<RiskManifest>,
    private readonly network: RiskNetwork,
  ) {
    this.id = id;
    this.manifest = manifest;
    this.members = Array.from({ length: manifest.members }, (_, index) => memberOf(underPrefix(`${index}.`, tensors)));
    this.wide = new Wide(manifest);
    this.wideParameters = underPrefix('wide.', tensors);
  }

  read(row: Pick<SheetRow, 'cell' | 'decimalComma'>): ReturnType<typeof readCase> {
    return readCase(this.manifest, this.network, row);
  }

  /** For each case, the risk of each outcome. */
  risks(cases: readonly Case[]): number[][] {
    return [...withinCache(cases)].flatMap((some) => this.risksOf(some));
  }

  private risksOf(cases: readonly Case[]): number[][] {
    const { network, members } = this;
    network.prepare(cases);
    const byMember = members.map((member) => logitsOf(network, member, cases));
    return cases.map((each, at) => {
      const wide = this.wide.logits(each, this.wideParameters);
      const deep = (k: number): number => byMember.reduce((sum, logits) => sum + logits[at][k], 0) / members.length;
      return this.manifest.outcomes.map((outcome, k) => blend(outcome, deep(k), wide[k]));
    });
  }

  /** What raises one outcome's risk most. An effect is exact: the case is scored again without that one thing. */
  explain(each: Case, outcome: number): Factor[] {
    const { variables, texts } = this.manifest;
    const lessened = [
      ...variables.flatMap(({ column }, at) =>
        each.values[at] === null
          ? []
          : { column, mention: null, without: { ...each, values: each.values.with(at, null) } },
      ),
      ...this.network
        .mentionsOf(each)
        .map(({ field, text, without }) => ({ column: texts[field].column, mention: text, without })),
    ];
    const [whole, ...rest] = this.risks([each, ...lessened.map(({ without }) => without)]).map(
      (risks) => risks[outcome],
    );
    return lessened
      .map(({ column, mention }, at) => ({ column, mention, effect: whole - rest[at] }))
      .sort((a, b) => b.effect - a.effect)
      .filter(({ effect }, rank) => rank === 0 || (rank < MOST_REASONS && effect > 0));
  }

  attentionOf(each: Case): Attention | null {
    return this.network.attentionOf?.(each, this.members) ?? null;
  }
}
