# A command of unknown kind. Only its exit code is understood, and only reports are inert.
name: command
