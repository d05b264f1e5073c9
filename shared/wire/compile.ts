/**
 * avsc sends each field through a call that may lead to any type, which costs more than the field itself. For our own
 * schemas, this unrolls its types into one function each way. No other writer's schema ever gets here.
 */
import { type AvroType, readBlockLength, readTime } from './avro';
import type { Tap } from './tap';

type Read = (tap: Tap) => unknown;
type Write = (tap: Tap, value: unknown) => void;

function fail(fault: string): never {
  throw new RangeError(fault);
}

class Source {
  private names = 0;
  private readonly constants: unknown[] = [];

  variable(): string {
    return `v${this.names++}`;
  }

  constant(value: unknown): string {
    if (!this.constants.includes(value)) this.constants.push(value);
    return `c${this.constants.indexOf(value)}`;
  }

  build(body: string): unknown {
    const names = this.constants.map((_, index) => `c${index}`);
    // eslint-disable-next-line @typescript-eslint/no-implied-eval -- the source is made from our schema files alone
    const make = new Function(...names, `return (tap, value) => { const bytes = tap.buf; ${body} }`);
    return (make as (...constants: unknown[]) => unknown)(...this.constants);
  }
}

const isNullable = (type: AvroType): boolean =>
  type.typeName === 'union:unwrapped' && type.types.length === 2 && type.types[0].typeName === 'null';

export function compileReader(root: AvroType): Read {
  const source = new Source();

  function expression(type: AvroType): string {
    if (isNullable(type)) {
      const present = `tap.readLong() === 1 ? ${expression(type.types[1])} : ${source.constant(fail)}('no such branch')`;
      return `(bytes[tap.pos] === 0 ? (tap.pos++, null) : ${present})`;
    }
    if (type._read === readTime) return `${source.constant(readTime)}(tap)`;
    switch (type.typeName) {
      case 'record':
        return `{ ${type.fields.map(({ name, type }) => `${name}: ${expression(type)}`).join()} }`;
      case 'array':
        return `${source.constant(arrayReader(compileReader(type.itemsType)))}(tap)`;
      case 'enum':
        return `(${source.constant([...type.symbols])}[tap.readLong()] ?? ${source.constant(fail)}('no such symbol'))`;
      case 'string':
        return 'tap.readString()';
      case 'double':
        return 'tap.readDouble()';
      default:
        return `${source.constant(type)}._read(tap)`;
    }
  }

  return source.build(`return ${expression(root)};`) as Read;
}

function arrayReader(readItem: Read): Read {
  return (tap) => {
    const items = new Array<unknown>(readBlockLength(tap));
    for (let index = 0, end = items.length; index < end; end += readBlockLength(tap)) {
      while (index < end) items[index++] = readItem(tap);
    }
    return items;
  };
}

/** A value of the wrong type goes to avsc's own writer, which refuses it. */
export function compileWriter(root: AvroType): Write {
  const source = new Source();

  function statements(type: AvroType, expression: string): string {
    const value = source.variable();
    const stock = `${source.constant(type)}._write(tap, ${value});`;
    return `const ${value} = ${expression}; ${quickly(type, value, stock)}`;
  }

  function quickly(type: AvroType, value: string, stock: string): string {
    if (isNullable(type)) {
      return `bytes[tap.pos++] = ${value} === null ? 0 : 2; if (${value} !== null) { ${statements(type.types[1], value)} }`;
    }
    switch (type.typeName) {
      case 'record':
        return type.fields.map((field) => statements(field.type, `${value}.${field.name}`)).join('\n');
      case 'array':
        return `if (${value}.length > 0) {
          tap.writeLong(${value}.length);
          for (const item of ${value}) { ${statements(type.itemsType, 'item')} }
        }
        bytes[tap.pos++] = 0;`;
      case 'enum':
        return (
          type.symbols.map((symbol, at) => `if (${value} === '${symbol}') tap.writeLong(${at}); else `).join('') + stock
        );
      case 'string':
        return `if (typeof ${value} === 'string') tap.writeString(${value}); else ${stock}`;
      case 'double':
        return `if (typeof ${value} === 'number') tap.writeDouble(${value}); else ${stock}`;
      case 'boolean':
        return `if (typeof ${value} === 'boolean') bytes[tap.pos++] = Number(${value}); else ${stock}`;
      case 'int':
        return `if (${value} === (${value} | 0)) tap.writeLong(${value}); else ${stock}`;
      case 'long':
        return `if (Number.isSafeInteger(${value})) tap.writeLong(${value}); else ${stock}`;
      default:
        return stock;
    }
  }

  return source.build(statements(root, 'value')) as Write;
}
