// The licence notices of the packages whose code the build puts into dist/.
import fs from 'node:fs';
import path from 'node:path';

const PACKAGE_DIRECTORY = /^(?:.*\/)?node_modules\/(?:@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|notice)/i;
const SEPARATOR = `\n\n${'='.repeat(79)}\n\n`;

/** Ignores the `bundledFiles` that are outside node_modules. */
export function formatNotices(bundledFiles: Iterable<string>): string {
  const directories = [...bundledFiles].flatMap((file) => PACKAGE_DIRECTORY.exec(file)?.[0] ?? []);
  const notices = new Set([...new Set(directories)].map(formatPackageNotice).sort());
  return `${['The files in this directory contain code from these packages.', ...notices].join(SEPARATOR)}\n`;
}

function formatPackageNotice(directory: string): string {
  const readText = (file: string): string => fs.readFileSync(path.resolve(directory, file), 'utf8').trim();
  const { name, version, license, repository } = JSON.parse(readText('package.json'));
  const texts = fs
    .readdirSync(directory, { withFileTypes: true })
    .flatMap((entry) => (entry.isFile() && NOTICE_FILE.test(entry.name) ? readText(entry.name) : []));
  if (texts.length === 0) throw new Error(`${name} is bundled, and has no licence file.`);
  // The MPL requires that recipients are told where the source is.
  const source = `Source: ${repository?.url ?? repository ?? `the npm package ${name}`}`;
  return [`${name} ${version} (${license})\n${source}`, ...texts].join('\n\n');
}
