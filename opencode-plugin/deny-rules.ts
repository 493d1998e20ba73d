export interface Rule {
  /** A name, in which `*` and `?` are wildcards. */
  permission: string;
  pattern: string;
  action: string;
}

/** The shell tool's permission: `bash` in OpenCode 1, `shell` in OpenCode 2. */
export type ShellPermission = 'bash' | 'shell';

export function deniesSome(permission: ShellPermission, rules: Rule[]): boolean {
  return getEffectiveRules(permission, rules).some(({ action }) => action === 'deny');
}

export function deniesAll(permission: string, rules: Rule[]): boolean {
  const effectiveRules = getEffectiveRules(permission, rules);
  return effectiveRules[0]?.pattern === '*' && effectiveRules.every(({ action }) => action === 'deny');
}

/** Returns the action of the last matching rule that is not a rule for every permission. */
export function findExplicitAction(name: string, resource: string, rules: Rule[]): string | undefined {
  return rules.findLast(
    ({ permission, pattern }) =>
      permission !== '*' && matchesWildcard(name, permission) && matchesWildcard(resource, pattern),
  )?.action;
}

/** The last matching rule wins, so a rule for every command overrides those before it. */
function getEffectiveRules(name: string, rules: Rule[]): Rule[] {
  const relevant = rules.filter(({ permission }) => matchesWildcard(name, permission));
  const lastCatchAllIndex = relevant.findLastIndex(({ pattern }) => pattern === '*');
  return relevant.slice(Math.max(lastCatchAllIndex, 0));
}

function matchesWildcard(text: string, pattern: string): boolean {
  if (pattern === '*' || !/[*?]/.test(pattern)) return pattern === '*' || pattern === text;
  const source = pattern.replace(/\W/g, (character) =>
    character === '*' ? '.*' : character === '?' ? '.' : `\\${character}`,
  );
  return new RegExp(`^${source}$`).test(text);
}
