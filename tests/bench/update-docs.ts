// tsx tests/bench/update-docs.ts <file>: replaces the tables of docs/performance.md with those in a run's saved output.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CHECKOUT } from '../../scripts/checkout.ts';

const PAGE = path.join(CHECKOUT, 'docs/performance.md');
/** A heading, the text up to the first table of its section, and that table. */
const SECTION = /^(?<introduction>## (?<title>.+)\n(?:(?!## |\|).*\n)*)(?<table>(?:\|.*\n)+)/gm;

const parseTables = (markdown: string) =>
  new Map(markdown.matchAll(SECTION).map(({ groups }) => [groups.title, groups.table]));

const page = fs.readFileSync(PAGE, 'utf8');
const newTables = parseTables(fs.readFileSync(process.argv[2], 'utf8'));
const missingTitles = new Set(newTables.keys()).difference(parseTables(page));
if (missingTitles.size > 0) throw new Error(`${PAGE} has no table under: ${[...missingTitles].join(', ')}`);
fs.writeFileSync(
  PAGE,
  page.replaceAll(SECTION, (_, introduction, title, table) => introduction + (newTables.get(title) ?? table)),
);
execFileSync('npx', ['prettier', '--write', PAGE], { cwd: CHECKOUT, stdio: 'inherit' });
