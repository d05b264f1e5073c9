/** Derives records.ts from the Avro schemas. Run it with `npm run schemas`; a test checks that it is current. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type AvroSchema, PACKAGE_ROOT, readSchema, SCHEMA_NAMES } from './index';

const PRIMITIVES: Partial<Record<string, string>> = {
  int: 'number',
  long: 'number',
  float: 'number',
  double: 'number',
  bytes: 'Buffer',
};

export function recordTypes(): string {
  const declarations = new Map<string, string>();

  function typeOf(schema: AvroSchema): string {
    if (typeof schema === 'string') return PRIMITIVES[schema] ?? schema;
    if (Array.isArray(schema)) return schema.map(typeOf).reverse().join(' | ');
    if (schema.type === 'long') return 'number';
    if (schema.type === 'array') return `${typeOf(schema.items)}[]`;
    const body =
      schema.type === 'enum'
        ? `type ${schema.name} = ${schema.symbols.map((symbol) => `'${symbol}'`).join(' | ')};`
        : `interface ${schema.name} {\n${schema.fields
            .map((field) => `  /** ${field.doc} */\n  ${field.name}: ${typeOf(field.type)};\n`)
            .join('')}}`;
    declarations.set(schema.name, `/** ${schema.doc} */\nexport ${body}\n`);
    return schema.name;
  }

  for (const name of SCHEMA_NAMES) typeOf(readSchema(name));
  const notice = '// Derived from the .avsc files by `npm run schemas`. Times are milliseconds since 1970, UTC.\n';
  return [notice, ...declarations.values()].join('\n');
}

if (require.main === module) writeFileSync(join(PACKAGE_ROOT, 'schemas', 'records.ts'), recordTypes());
