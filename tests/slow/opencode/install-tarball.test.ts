// The tarball from `npm pack`, installed by npm.
import { test } from 'vitest';
import { verifySetupAndMainJob } from '../../support/installed.ts';
import { packTarball, execFileAsync, startRegistry } from '../../support/package.ts';
import { onTestFinished } from '../../support/test-context.ts';
import { startZellij } from '../../support/zellij.ts';

test('the package works when installed with --ignore-scripts and set up by ocz', async () => {
  const zellij = await startZellij();
  const { sandbox } = zellij;
  const [tarball, registry] = await Promise.all([packTarball(sandbox), startRegistry(sandbox)]);
  onTestFinished(registry.close);
  const installDirectory = sandbox.ensureDirectory('my tools');
  const env = { ...sandbox.env, ...registry.env };
  await execFileAsync('npm', ['install', '--ignore-scripts', '--prefix', installDirectory, tarball], { env });
  await verifySetupAndMainJob(zellij, installDirectory);
});
