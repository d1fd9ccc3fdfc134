"""Running commands on another machine, in a copy of the project, over ssh and rsync."""
