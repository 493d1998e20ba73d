import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { BurstScheduler } from './burst-scheduler.ts';
import { loadNativePty, Pty } from './pty.ts';

const COOKED = { isCanonical: true, hasEcho: true, isTransparent: false, isReadline: false };
const EXPECTED_MODES = {
  sane: COOKED,
  '-echo': { ...COOKED, hasEcho: false },
  raw: { ...COOKED, isCanonical: false, isTransparent: true },
  '-icanon -icrnl': { ...COOKED, isCanonical: false },
  '-icanon -icrnl lnext undef': { ...COOKED, isCanonical: false, isReadline: true },
};

function failToLoad(): never {
  throw new Error('Dynamic loading not supported');
}

test.each([
  ['through tcgetattr', process.getBuiltinModule('node:ffi')],
  ['through stty without node:ffi', undefined],
  ['through stty if dlopen fails', { dlopen: failToLoad }],
])('readTtyMode returns each mode %s', async (_, ffi) => {
  vi.resetModules();
  const { DEVICE_FLAG, readTtyMode } = await import('../system/tty-mode.ts');
  const spy = vi.spyOn(process, 'getBuiltinModule').mockReturnValue(ffi);
  onTestFinished(() => spy.mockRestore());
  const options = { file: 'cat', args: [], cwd: '/', env: process.env, cols: 80, rows: 24 };
  const pty = new Pty(options, { onData() {}, onExit() {} }, loadNativePty().spawnHelperPath, new BurstScheduler());
  onTestFinished(() => pty.close());
  for (const [settings, expected] of Object.entries(EXPECTED_MODES)) {
    execFileSync('stty', [DEVICE_FLAG, pty.device, 'sane', ...settings.split(' ')]);
    expect(await readTtyMode(pty.device), settings).toEqual(expected);
  }
  expect(await readTtyMode(`${pty.device}-missing`)).toBeUndefined();
});
