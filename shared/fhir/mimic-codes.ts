import { POTASSIUM } from '../events/event';
import type { Coding, StandardCodes } from '../feeds/coding';
import { mimicItem } from '../history/mimic/items';

export const isMimicSystem = (system: string): boolean => /^https?:\/\/(fhir\.)?mimic\.mit\.edu\//.test(system);

/** MIMIC's labels leave out the fluid, so only its item ids tell what a result is. */
export const mimicType: StandardCodes = ({ system, code }) => {
  if (!isMimicSystem(system) || !system.endsWith('items')) return undefined;
  const item = mimicItem(code);
  // Live, a charted copy counts its laboratory result twice, which only a potassium is worth.
  const passes = item === undefined || item.constant !== undefined || (item.copy && item.concept !== POTASSIUM);
  return passes ? `mimic/${code}` : item.concept;
};

export const isChartCopy = ({ system, code }: Coding): boolean =>
  isMimicSystem(system) && mimicItem(code)?.copy === true;
