"""Starting, limiting and stopping child processes. Nothing else calls `Popen` or `killpg`."""
