"""Starting, limiting and stopping child processes, for all but the relay to another machine."""
