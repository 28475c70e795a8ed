"""The command line: a thin shell over the API. Nothing heavy is imported until a command runs."""
