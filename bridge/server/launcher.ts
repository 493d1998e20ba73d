// The bridge's executable. It runs the bundle of main.ts with the bytecode of an earlier start.
import { startServerWithCache } from '../../common/bytecode-cache.ts';

startServerWithCache(`${import.meta.dirname}/bridge-main.cjs`, process.env.OCZ_BYTECODE_FILE ?? '');
