"""Finding a project's gate command, and entering its launcher."""
