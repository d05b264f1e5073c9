import type { StandardCodes } from '../feeds/coding';

/** Bedside monitors name what they measure by IEEE 11073's reference ids, as in `147842^MDC_ECG_HEART_RATE^MDC`. */
const CONCEPTS = new Map([
  ['MDC_ECG_HEART_RATE', 'heart-rate'],
  ['MDC_ECG_CARD_BEAT_RATE', 'heart-rate'],
  ['MDC_PULS_RATE', 'heart-rate'],
  ['MDC_PULS_RATE_NON_INV', 'heart-rate'],
  ['MDC_PULS_OXIM_PULS_RATE', 'heart-rate'],
  ['MDC_PULS_OXIM_SAT_O2', 'spo2'],
  ['MDC_RESP_RATE', 'respiratory-rate'],
  ['MDC_TTHOR_RESP_RATE', 'respiratory-rate'],
  ['MDC_TEMP', 'temperature'],
  ['MDC_TEMP_BODY', 'temperature'],
  ['MDC_PRESS_BLD_NONINV_SYS', 'systolic-bp'],
  ['MDC_PRESS_BLD_NONINV_DIA', 'diastolic-bp'],
  ['MDC_PRESS_BLD_NONINV_MEAN', 'mean-bp'],
  ['MDC_PRESS_BLD_ART_SYS', 'arterial-systolic-bp'],
  ['MDC_PRESS_BLD_ART_DIA', 'arterial-diastolic-bp'],
  ['MDC_PRESS_BLD_ART_MEAN', 'arterial-mean-bp'],
  ['MDC_PRESS_BLD_ART_ABP_SYS', 'arterial-systolic-bp'],
  ['MDC_PRESS_BLD_ART_ABP_DIA', 'arterial-diastolic-bp'],
  ['MDC_PRESS_BLD_ART_ABP_MEAN', 'arterial-mean-bp'],
  ['MDC_MASS_BODY_ACTUAL', 'weight'],
  ['MDC_LEN_BODY_ACTUAL', 'height'],
]);

const UNITS = new Map([
  ['MDC_DIM_BEAT_PER_MIN', '/min'],
  ['MDC_DIM_PULS_PER_MIN', '/min'],
  ['MDC_DIM_RESP_PER_MIN', '/min'],
  ['MDC_DIM_PERCENT', '%'],
  ['MDC_DIM_MMHG', 'mmHg'],
  ['MDC_DIM_KILO_PASCAL', 'kPa'],
  ['MDC_DIM_DEGC', '°C'],
  ['MDC_DIM_FAHR', '°F'],
  ['MDC_DIM_X_L_PER_MIN', 'L/min'],
  ['MDC_DIM_KILO_G', 'kg'],
  ['MDC_DIM_CENTI_M', 'cm'],
]);

export const deviceConcept: StandardCodes = ({ code, label }) => CONCEPTS.get(label) ?? CONCEPTS.get(code);

export function deviceUnit(name: string): string | undefined {
  return UNITS.get(name);
}
