"""The command line: one module a command, each with `run(args)`, loaded only when it is used."""
