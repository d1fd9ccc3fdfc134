"""Agent Skills: finding them, linting them and starting new ones."""
