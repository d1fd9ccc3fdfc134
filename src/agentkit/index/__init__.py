"""The declarations of a project and of its libraries, cached by module."""
