// AssemblyScript names an import's module after its file, and Zellij links only `zellij`.
export declare function host_run_plugin_command(): void;
