// What the commands that train on a text encoder share.
import { basename } from 'node:path';
import { Random } from '../../../shared/random';
import { startBackend } from '../../../shared/tensorflow/backend';
import type { Trainer } from '../../../shared/tensorflow/fit';
import { defaultEncoderFor, type Encoder, newEncoder } from '../../../shared/text/encoder';
import { type EncoderOptions, fetchingFor } from '../encoders';
import { bar, Progress } from '../progress';

export type TextTrainOptions = EncoderOptions & { out?: string; seed: number; recipe?: string };

/** Shorter epochs get no line of their own. */
const TOLD_FROM_SECONDS = 5;

export async function encoderToTrain(
  texts: readonly string[],
  { layers, tunedLayers = 0 }: { layers: number; tunedLayers?: number },
  options: EncoderOptions,
): Promise<Encoder> {
  const encoder = await newEncoder(
    options.encoder ?? defaultEncoderFor(texts),
    layers,
    tunedLayers,
    fetchingFor(options),
  );
  console.error(`${describeEncoder(encoder)} TensorFlow.js backend: ${await startBackend()}.`);
  return encoder;
}

export function describeEncoder({ setting: { name, layers, frozen } }: Encoder): string {
  return `The encoder is ${name}, with ${layers} layers, of which ${layers - frozen} are fine-tuned.`;
}

export const fileNames = (paths: readonly string[]): string => paths.map((path) => basename(path)).join(', ');

export function trainerFor({ seed }: TextTrainOptions): Trainer {
  const progress = new Progress();
  return {
    random: new Random(seed),
    onBatch: (title, done) => progress.show(() => `${title} ${bar(done)}`),
    onEpoch(title, { epoch, epochs, loss, figure, seconds }) {
      if (seconds < TOLD_FROM_SECONDS && epoch < epochs) return;
      progress.clear();
      const judged = figure === undefined ? '' : `, validation ${figure.toFixed(4)}`;
      console.error(
        `${title}, epoch ${epoch} of ${epochs}: loss ${loss.toFixed(4)}${judged} (${seconds.toFixed(1)} s)`,
      );
    },
  };
}
