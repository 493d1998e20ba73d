// Makes the bridge take its macOS branches. node-pty's module is loaded first, because only Linux's build runs here.
const utils = require('node-pty/lib/utils.js');
const loaded = utils.loadNativeModule('pty');
utils.loadNativeModule = () => loaded;
// Node itself needs Linux's tcgetattr, so the library exports that of macOS under another name.
const ffi = require('node:ffi');
const { dlopen } = ffi;
ffi.dlopen = (library, signatures) => {
  if (!signatures.tcgetattr) return dlopen(library, signatures);
  const { functions } = dlopen(library, { darwin_tcgetattr: signatures.tcgetattr });
  return { functions: { tcgetattr: functions.darwin_tcgetattr } };
};
Object.defineProperty(process, 'platform', { value: 'darwin' });
