import type { StandardCodes } from '../feeds/coding';

export const isMimicSystem = (system: string): boolean => /^https?:\/\/(fhir\.)?mimic\.mit\.edu\//.test(system);

/** MIMIC's labels leave out the fluid, so only its item ids tell what a result is. */
export const mimicConcept: StandardCodes = ({ system }) => (isMimicSystem(system) ? null : undefined);
