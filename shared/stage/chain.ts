import type { ClinicalMessage } from '../../schemas/records';
import type { Topic, TopicRecords } from '../../schemas/topics';
import type { Stage } from './stage';

/** What to do with the records of each topic. */
export type Listeners = { [T in Topic]?: (record: TopicRecords[T]) => void };

type Listener = (record: TopicRecords[Topic]) => void;

/**
 * Wires stages to one another for one patient, with no log between them, and returns the function that takes that
 * patient's messages. The states live as long as it does.
 */
export function chain(
  stages: readonly Stage[],
  patient: string,
  listeners: Listeners,
): (message: ClinicalMessage) => void {
  function publisher(topic: Topic): Listener {
    const listener = listeners[topic] as Listener | undefined;
    const readers = stages
      .filter(({ input }) => input === topic)
      .map((stage) => ({ state: stage.open(patient), emit: publisher(stage.output) }));
    return (record) => {
      listener?.(record);
      for (const { state, emit } of readers) state.step(record, emit);
    };
  }
  return publisher('clinical-events');
}
