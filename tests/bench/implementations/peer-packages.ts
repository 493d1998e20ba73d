// The peers are installed outside the checkout, in a directory that the benchmark's sandbox names.

export const PEERS_VARIABLE = 'BENCH_PEERS_DIRECTORY';

/** Runs under Bun. */
export const importPeer = (name: string) => import(Bun.resolveSync(name, process.env[PEERS_VARIABLE]));
