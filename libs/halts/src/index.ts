export { type HaltChange, setHalt } from './set-halt.ts';
