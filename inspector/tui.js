export { default } from '../dist/inspector-tui.js';
