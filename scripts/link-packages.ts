// node scripts/link-packages.ts <set>...: makes package sets of scripts/pinned available in this checkout's node_modules.
import { linkPackageSet } from './pinned-packages.ts';
import { runMain } from './run-process.ts';

await runMain(async () => {
  for (const setName of process.argv.slice(2)) linkPackageSet(setName);
  return 0;
});
