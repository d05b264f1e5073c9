import { readTable, type TableReader } from '../csv/table';
import { tablesByName } from '../files';
import type { Reading } from '../format';
import type { Outcome, PatientHistory } from '../history';
import { Intake } from '../intake';
import { MimicMeasurements } from '../mimic/measurements';
import { reconcile } from '../mimic/reconcile';
import { MimicStays } from '../mimic/stays';
import { sortByPatient } from '../sort/sorter';
import type { MIMIC_TABLES } from '../table-names';

/** Reads MIMIC-III and MIMIC-IV, which differ only in some names. Any table may be missing. */
export async function* readMimic({ files, ledger, mappings }: Reading): AsyncGenerator<PatientHistory> {
  const tables = tablesByName(files);
  for (const name of ['patients', 'admissions', 'icustays', 'labevents', 'chartevents']) {
    if (!tables.has(name)) ledger.notes.add(`there is no ${name} table`);
  }
  let outcomes = new Map<string, Outcome[]>();

  const patients = sortByPatient(async (sorter) => {
    const intake = new Intake(ledger, sorter);
    const stays = new MimicStays(intake);
    const measurements = new MimicMeasurements(intake, mappings);
    outcomes = stays.outcomes;
    const readers: Record<(typeof MIMIC_TABLES)[number] | 'd_items' | 'd_labitems', TableReader> = {
      d_items: measurements.dictionary,
      d_labitems: measurements.dictionary,
      patients: stays.patients,
      admissions: stays.admissions,
      icustays: stays.icustays,
      transfers: stays.transfers,
      labevents: measurements.observations,
      chartevents: measurements.observations,
      outputevents: measurements.observations,
      inputevents: measurements.inputs,
      inputevents_mv: measurements.inputs,
      inputevents_cv: measurements.careVueInputs,
      procedureevents: measurements.procedures,
      procedureevents_mv: measurements.procedures,
      prescriptions: measurements.prescriptions,
    };
    for (const [name, reader] of Object.entries(readers)) {
      const file = tables.get(name);
      if (file !== undefined) await readTable(file, reader, ledger, sorter.pause);
    }
  });
  for await (const { patient, messages } of patients) {
    yield { patient, messages: reconcile(messages, ledger), outcomes: outcomes.get(patient) ?? [] };
  }
}
