"""What git and the agent clients call. These start often, so they import little."""
