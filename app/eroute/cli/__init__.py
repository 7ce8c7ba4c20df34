"""The command line. Commands import their heavy parts late, so that --help is quick."""
