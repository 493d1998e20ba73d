// Files with large outputs of several kinds, for a terminal to print with `cat`.
import fs from 'node:fs';
import path from 'node:path';

const MB = 1e6;
/** Each `.raw` file has the bytes that one run of a program wrote to a PTY of 120x40. */
const RECORDINGS_DIRECTORY = process.env.BENCH_RECORDINGS || path.join(import.meta.dirname, 'recordings');

const drawBar = (n: number) => `${'='.repeat(n % 40)}>`.padEnd(40);

/** Each function returns chunk number `n` of its kind of output. */
const CHUNK_GENERATORS: Record<string, (n: number) => string | Buffer> = {
  'coloured log': (n) =>
    `\x1b[2m12:00:${n % 60}\x1b[0m \x1b[32m✓\x1b[0m compiled \x1b[1;36msrc/components/widget-${n}.tsx\x1b[0m in ${n % 90} ms\n`,
  'long lines': (n) => `${`{"id":${n},"tags":["a","b"]},`.repeat(1500)}\n`,
  CJK: (n) => `${n} ファイルを処理しています：测试通过，没有错误 한국어 로그\n`,
  'combining marks': (n) => `${n} ${'Đã xử lý tệp, résumé naïve, กำลังประมวลผล फ़ाइल संसाधित'.normalize('NFD')}\n`,
  'progress bars that erase': (n) =>
    `\r\x1b[K\x1b[33m${'█'.repeat(n % 40)}\x1b[0m ${n % 100}%${n % 100 === 99 ? '\n' : ''}`,
  'progress bars that overwrite': (n) =>
    `\rfile-${Math.floor(n / 100)} [${drawBar(n)}] ${n % 100}% ${n % 977} kB/s${n % 100 === 99 ? '\n' : ''}`,
  'redrawn blocks': (n) =>
    `${n ? '\x1b[3A' : ''}${[0, 1, 2].map((row) => `\x1b[2Klayer ${row}: ${n} of many\n`).join('')}`,
  'frames that clear the screen': (n) =>
    `\x1b[H\x1b[2J${Array.from({ length: 20 }, (_, row) => `worker ${row} \x1b[32m${drawBar(n + row)}\x1b[0m job ${n}\n`).join('')}`,
  ...Object.fromEntries(
    fs
      .readdirSync(RECORDINGS_DIRECTORY)
      .filter((name) => name.endsWith('.raw'))
      .toSorted()
      .map((name) => [
        `recorded ${path.basename(name, '.raw')}`,
        () => fs.readFileSync(path.join(RECORDINGS_DIRECTORY, name)),
      ]),
  ),
};
export const BURST_KINDS = Object.keys(CHUNK_GENERATORS);
/** The last line of every file. */
export const LAST_LINE = 'the end';

/** Creates the file in the working directory if it does not exist, and returns its path. */
export function ensureBurstFile(kind: string, megabytes: number): string {
  const file = path.resolve(`${kind.replaceAll(/\W+/g, '-')}-${megabytes}.out`);
  if (fs.existsSync(file)) return file;
  const chunks: Buffer[] = [];
  for (let byteCount = 0; byteCount < megabytes * MB; byteCount += chunks.at(-1).length)
    chunks.push(Buffer.from(CHUNK_GENERATORS[kind](chunks.length)));
  fs.writeFileSync(file, Buffer.concat([...chunks, Buffer.from(`\n${LAST_LINE}\n`)]));
  return file;
}
