// Maps the argument names that models send to those of a schema, and suggests the nearest for an unknown one.

/** Other names with the same meaning. They apply wherever the schema has the argument. */
const ALIASES: Record<string, string[]> = {
  id: ['sessionId', 'terminalId', 'ptyId', 'paneId', 'name'],
  ids: ['sessionIds', 'terminalIds', 'names'],
  command: ['cmd'],
  args: ['arguments'],
  cwd: ['workdir', 'workingDirectory', 'workingDir', 'directory', 'dir'],
  env: ['environment'],
  persist: ['persistent'],
  data: ['text', 'input'],
  keys: ['key'],
  grep: ['pattern', 'regex'],
  ignoreCase: ['caseInsensitive'],
  onExit: ['notifyOnExit'],
  host: ['hostname'],
  expectStatus: ['expectedStatus', 'statusCode', 'status'],
  ms: ['milliseconds'],
  timeoutSeconds: ['timeout', 'timeoutMs', 'timeoutSec', 'timeoutSecs'],
};

/** Names with a related meaning, which are used only for suggestions. */
const RELATED_NAMES: Record<string, string[]> = {
  id: ['session', 'terminal'],
  name: ['id'],
  title: ['label'],
  cwd: ['path'],
  data: ['command', 'content', 'stdin', 'chars'],
  keys: ['enter', 'newline', 'submit'],
  grep: ['filter', 'search', 'match'],
  probe: ['wait', 'waitFor', 'until', 'ready'],
  seconds: ['duration', 'delay'],
  fromLine: ['offset', 'start', 'since'],
  maxLines: ['limit', 'lines', 'tail'],
  graceSeconds: ['timeout', 'timeoutSeconds', 'force', 'signal'],
  summary: ['reason'],
  scripts: ['commands', 'command'],
};

/** Bounds the cost of the edit distance. */
const MAX_COMPARED_LENGTH = 40;

/** Removes the differences between camelCase, snake_case and kebab-case. */
export function foldName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, '');
}

export function resolveName(name: string, knownNames: string[]): string | undefined {
  if (knownNames.includes(name)) return name;
  const folded = foldName(name);
  const isSame = (other: string): boolean => foldName(other) === folded;
  return knownNames.find(isSame) ?? knownNames.find((knownName) => ALIASES[knownName]?.some(isSame));
}

export function findNearestName(name: string, knownNames: string[]): string | undefined {
  const folded = foldName(name).slice(0, MAX_COMPARED_LENGTH);
  const getDistance = (spelling: string): number => {
    const other = foldName(spelling);
    const distance = getEditDistance(folded, other) / Math.max(folded.length, other.length);
    return other.includes(folded) || folded.includes(other) ? distance / 2 : distance;
  };
  const candidates = knownNames.map((knownName) => {
    const spellings = [knownName, ...(ALIASES[knownName] ?? []), ...(RELATED_NAMES[knownName] ?? [])];
    return { knownName, distance: Math.min(...spellings.map(getDistance)) };
  });
  return candidates.sort((a, b) => a.distance - b.distance)[0]?.knownName;
}

/** The Levenshtein distance. */
function getEditDistance(source: string, target: string): number {
  let previous = Array.from({ length: target.length + 1 }, (_, index) => index);
  for (let row = 0; row < source.length; row++) {
    const current = [row + 1];
    for (let column = 0; column < target.length; column++) {
      const substitution = previous[column]! + Number(source[row] !== target[column]);
      current.push(Math.min(substitution, previous[column + 1]! + 1, current[column]! + 1));
    }
    previous = current;
  }
  return previous.at(-1)!;
}
