import { type AvroType, readBlockLength } from './avro';
import type { Tap } from './tap';

/**
 * Names the field in which reading stopped at `position`, such as `events[2].time`, or '' where all were whole. It
 * walks the value a second time, so that good messages pay nothing for the bookkeeping.
 */
export function fieldAt(writer: AvroType, tap: Tap, position: number): string {
  const path: string[] = [];

  function stopsWithin(step: string, type: AvroType): boolean {
    path.push(step);
    if (stopsIn(type)) return true;
    path.pop();
    return false;
  }

  function stopsIn(type: AvroType): boolean {
    if (type.typeName === 'record') return type.fields.some((field) => stopsWithin(`.${field.name}`, field.type));
    if (type.typeName.startsWith('union')) return stopsIn(type.types[tap.readLong()]);
    if (type.typeName === 'array') {
      for (let index = 0, count = readBlockLength(tap); count > 0; count = readBlockLength(tap)) {
        while (count-- > 0) if (stopsWithin(`[${index++}]`, type.itemsType)) return true;
      }
      return false;
    }
    type._skip(tap);
    return tap.pos > tap.end || tap.pos >= position;
  }

  try {
    stopsIn(writer);
  } catch {
    // The path stands at the field that could not be read.
  }
  return path.join('').slice(1, 200);
}
