# A command of unknown kind. Only its exit code and make's messages are understood, and only
# reports are inert.
version: 1
name: command
outputs: ["*.log"]
locks: [flake.lock]
