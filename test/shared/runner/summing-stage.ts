import { Registry } from 'prom-client';
import { createLogger } from '../../../services/cli/open-log';
import { clinicalEvent } from '../../../shared/events/event';
import { deadLetterSender } from '../../../shared/runner/dead-letters';
import { runStage } from '../../../shared/runner/run-stage';
import { afterTest, read } from '../../logs';

export const THROWS = 13;
export const NEEDS_LOG = 7;
export const SETTLES = 0;

export function message(patient, ...numbers) {
  return { patient, known: 0, events: numbers.map((number) => clinicalEvent('local-code', { number }, 0)) };
}

/**
 * A stage whose every output shows its whole state: the sum of the patient's numbers, and how many outputs there were,
 * which after a restart only `recall` can tell it.
 */
export function summingStage({ keepMs = 1e9 } = {}) {
  function open(patient, saved) {
    let { sum, published, lost } = saved ? JSON.parse(saved.head) : { sum: 0, published: 0, lost: false };
    let history = saved ? [...saved.log] : [];
    let unsaved = [];
    let last;
    const catchUp = ({ events }, emit) => {
      for (const { value } of events) {
        sum += last = value.number;
        history?.push(last);
        unsaved.push(last);
        if (last !== THROWS) continue;
        emit?.(output('half done'));
        throw new Error(`unlucky ${patient}`);
      }
    };
    const output = (summary) => ({
      ...{
        id: patient,
        revision: ++published,
        patient,
        stay: null,
        kind: 'mortality',
        status: 'raised',
        severity: 'warning',
        basis: 'predicted',
      },
      ...{ direction: null, time: 0, known: 0, risk: null, summary, model: '', reasons: [], unit: null, bed: null },
    });
    return {
      catchUp,
      step(record, emit) {
        catchUp(record, emit);
        emit(output(`${last === NEEDS_LOG ? history.join('+') : sum}${lost ? ' lost' : ''}`));
      },
      recall: ({ revision }) => (published = Math.max(published, revision)),
      needsLog: ({ events }) => !history && events.at(-1).value.number === NEEDS_LOG,
      markHistoryLost: () => (lost = true),
      isSettled: () => last === SETTLES,
      save() {
        const log = Buffer.from(unsaved);
        [history, unsaved] = [undefined, []];
        return { head: Buffer.from(JSON.stringify({ sum, published, lost })), log, replacesLog: false };
      },
    };
  }
  return { name: 'summing', input: 'clinical-events', output: 'alerts.mortality', recalls: true, keepMs, open };
}

/** A copy of an object of the transport with some members replaced. */
export const except = (target, changes) =>
  new Proxy(
    {},
    { get: (_, name) => (name in changes ? changes[name] : (target[name]?.bind?.(target) ?? target[name])) },
  );
export const withStore = (changes) => (claim) => except(claim, { store: except(claim.store, changes(claim.store)) });
export const neverStoring = withStore(() => ({ write: async () => {} }));
export const emptied = async (claim) => {
  await claim.store.reset();
  return withStore(() => ({ position: null }))(claim);
};

/** `alter` may change each claim, to bring about what a real fault would. */
export function start({ transport, wire }, { stage = summingStage(), alter = (claim) => claim, ...options } = {}) {
  const metrics = new Registry();
  const altered = {
    partitions: transport.partitions,
    publish: (...args) => transport.publish(...args),
    isReady: options.isReady ?? (() => transport.isReady()),
    join: (topics, work) => transport.join(topics, async (claim) => work(await alter(claim))),
  };
  const context = {
    transport: altered,
    wire,
    metrics,
    log: createLogger('silent'),
    sendDeadLetter: deadLetterSender(transport, wire, metrics),
  };
  const service = runStage(stage, context, { cachePatients: 100, snapshotSeconds: 600, forwards: true, ...options });
  let stopping;
  const stop = () => (stopping ??= service.stop());
  afterTest(stop);
  return { ...service, stop, metrics };
}

/** Each patient's outputs, as `revision:summary`, once there are `count` in all. */
export async function outputs(log, count) {
  const byPatient = {};
  for (const { patient, revision, summary } of await read(log, 'alerts.mortality', count)) {
    (byPatient[patient] ??= []).push(`${revision}:${summary}`);
  }
  return byPatient;
}
