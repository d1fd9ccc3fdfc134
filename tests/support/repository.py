"""Real git repositories, declared inline, and the real command run inside them."""

import json
import os
import subprocess
from pathlib import Path


class Result(subprocess.CompletedProcess):
    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def output(self):
        return self.stdout + self.stderr


class Repository:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, files=None):
        """A repository whose first commit holds `files` and whatever is in `root` already."""
        repository = cls(root)
        repository.root.mkdir(parents=True, exist_ok=True)
        repository.git("init", "--quiet", "--initial-branch=main")
        repository.write(files or {})
        repository.commit("Start")
        return repository

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def replace(self, name, old, new):
        text = self.read(name)
        assert old in text
        self.write({name: text.replace(old, new, 1)})

    def run(self, *command, expect=None, env=None, cwd=".", stdin="", timeout=300):
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.root / cwd,
            env={**os.environ, **(env or {})},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )
        result = Result(done.args, done.returncode, done.stdout, done.stderr)
        assert expect in (None, result.returncode), f"exit {result.returncode}:\n{result.output}"
        return result

    def agentkit(self, *arguments, expect=0, **options):
        result = self.run("agentkit", *arguments, expect=expect, **options)
        assert "Traceback (most recent call last)" not in result.stderr, result.stderr
        return result

    def git(self, *arguments):
        return self.run("git", *arguments, expect=0).stdout.strip()

    def commit(self, message):
        """Commit everything, past any hook."""
        self.git("add", "--all")
        self.git("commit", "--quiet", "--no-verify", "--allow-empty", "--message", message)

    def add_worktree(self, name):
        path = self.root.with_name(name)
        self.git("worktree", "add", "--quiet", "-b", name, path)
        return Repository(path)
