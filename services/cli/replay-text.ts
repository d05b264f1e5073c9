import type { ClinicalMessage } from '../../schemas/records';
import {
  ADMISSION_NOTE,
  DIAGNOSIS,
  mayHoldWords,
  OPERATION_BEGAN,
  OPERATION_BOOKED,
} from '../../shared/events/narrative';
import { memoize } from '../../shared/memoize';
import type { TextService } from '../../shared/stage/flow';
import type { Stage } from '../../shared/stage/stage';
import { encoderSource } from './encoders';
import { type TextOptions, textServicesOf } from './text-options';

/** The event types without which each service has nothing to say. */
const TRIGGERS: Record<TextService, string[]> = {
  postop: [OPERATION_BOOKED, OPERATION_BEGAN],
  screening: [ADMISSION_NOTE],
  triage: [DIAGNOSIS],
};

/** Returns the function that gives the text stages that one patient needs. Most histories need none, and load no encoder. */
export function textStagesFor(options: TextOptions): (messages: ClinicalMessage[]) => Promise<Stage[]> {
  const services = textServicesOf(options);
  const serviceFor = memoize((type) => services.find((name) => TRIGGERS[name].includes(type.toLowerCase())) ?? null);
  const loaded = new Map<TextService, Stage[]>();

  async function load(service: TextService): Promise<Stage[]> {
    const { loadTextService } = await import('./text-stages');
    const { EncoderUnavailable } = await import('../../shared/text/hub');
    try {
      return (await loadTextService(service, options, encoderSource(options))).stages;
    } catch (error) {
      if (!(error instanceof EncoderUnavailable)) throw error;
      console.error(`vitalgate: ${service} is left out of this replay: ${error.message}`);
      return [];
    }
  }

  return async (messages) => {
    const needed = new Set<TextService | null>();
    for (const { events } of messages) {
      for (const event of events) if (mayHoldWords(event)) needed.add(serviceFor(event.type));
    }
    const stages: Stage[] = [];
    for (const service of services.filter((name) => needed.has(name))) {
      if (!loaded.has(service)) loaded.set(service, await load(service));
      stages.push(...(loaded.get(service) ?? []));
    }
    return stages;
  };
}
