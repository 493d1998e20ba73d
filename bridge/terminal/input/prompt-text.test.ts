import { expect, test } from 'vitest';
import { isPrompt, isQuestion, isSecretPrompt } from './prompt-text.ts';

test.for([
  ['user@host:~$ ', true],
  ['host% ', true],
  ['irb(main):001> ', true],
  ['(lldb) ', true],
  ['package name: (app) ', true],
  ['Do you want to continue? [Y/n] ', true],
  ['Installing 3 packages. Continue? ', true],
  ['Press any key to continue...', true],
  ['Enter your name ', true],
  ['Working directory: ', true],
  ['Building... ', false],
  ['Resolving deltas:  45%', false],
  ['Compiling app: ', false],
  ['[=====>    ]', false],
  ['########', false],
  ['⠹ install:', false],
  ['Done (3 s)', false],
] as const)('isPrompt(%j) is %s', ([line, expected]) => expect(isPrompt(line)).toBe(expected));

test.for([
  ['What is your name?', true],
  ['Overwrite (y/n)', true],
  ['Continue? [y/N] ', false],
  ['Continue? [y/N] y', false],
  [' › Press Enter to trigger a test run.', false],
] as const)('isQuestion(%j) is %s', ([line, expected]) => expect(isQuestion(line)).toBe(expected));

test.for([
  ["dev@host's password: ", true],
  ['[sudo] password for dev: ****', true],
  ["Enter passphrase for key '/home/dev/.ssh/id_ed25519': ", true],
  ['Enter passphrase (empty for no passphrase): ', true],
  ["Password for 'https://dev@example.com': ", true],
  ['(dev@host) Verification code: ', true],
  ['Existing password: ', true],
  ['[sudo] Passwort für dev: ', true],
  ['密码：', true],
  ['Password file: ', false],
  ['Password: visible', false],
  ['Change the password? [y/N] ', false],
  ['Resetting password: ', false],
  ['dev@host ~/api_token> ', false],
  ['dev@host:~$ echo password:', false],
  ['>>> if password:', false],
  ['...     if password:', false],
  ['In [1]: if password:', false],
  ['(Pdb) if password:', false],
] as const)('isSecretPrompt(%j) is %s', ([line, expected]) => expect(isSecretPrompt(line)).toBe(expected));
