export { default } from '../dist/inspector.js';
