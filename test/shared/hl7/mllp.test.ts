import fc from 'fast-check';
import { frame, FrameReader } from '../../../shared/hl7/mllp';
import { holds } from '../../property';

const read = (reader, ...chunks) =>
  chunks
    .flatMap((chunk) => reader.push(Buffer.from(chunk, 'latin1')))
    .map(({ bytes, fault }) => (fault ? { fault } : bytes.toString('latin1')));

test('frames cut at any bytes, with filler between them, give the same messages', () => {
  const body = fc.string({ unit: fc.constantFrom(...'ab|\r\n\v\xb5\0') }).map((text) => `MSH|${text}`);
  const filler = fc.string({ unit: fc.constantFrom('\0', '\n', '\r'), maxLength: 3 });
  holds(
    fc.property(fc.array(fc.tuple(filler, body)), fc.array(fc.nat(200)), (messages, cuts) => {
      const stream = messages.map(([before, message]) => before + frame(message)).join('');
      const edges = [0, ...cuts.sort((a, b) => a - b), stream.length];
      const chunks = edges.slice(1).map((end, index) => stream.slice(edges[index], end));
      const reader = new FrameReader(1000);
      const expected = messages.map(([, message]) => message);
      expect([read(reader, ...chunks), reader.inFrame]).toEqual([expected, false]);
      expect(read(new FrameReader(1000), ...stream)).toEqual(expected);
    }),
    { seed: 1 },
  );
});

test('an end byte inside a message does not cut it short', () => {
  expect(read(new FrameReader(100), '\vMSH|6.\x1c', '5\x1c\r')).toEqual(['MSH|6.\x1c5']);
});

test('a frame that is too long is refused before it ends, and the next is read', () => {
  const reader = new FrameReader(20);
  expect(read(reader, `\vMSH|${'x'.repeat(30)}`)).toEqual([{ fault: expect.stringContaining('20 bytes') }]);
  expect(read(reader, 'xxx\x1c\r', frame('MSH|next'))).toEqual(['MSH|next']);
});

test('a frame that the sender abandons is not taken for a whole message', () => {
  expect(read(new FrameReader(100), '\vMSH|cut', frame('MSH|whole'))).toEqual([
    { fault: expect.any(String) },
    'MSH|whole',
  ]);
});

test('nothing is read from a connection that opens as HTTP', () => {
  const reader = new FrameReader(100);
  expect(read(reader, 'POST / HTTP/1.1\r\n\r\n', frame('MSH|a'))).toEqual([]);
  expect(reader.foreign).toBe(true);
});
