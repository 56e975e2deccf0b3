"""The entry point: command line, settings, wiring, scheduled jobs and the demo company."""
