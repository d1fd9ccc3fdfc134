"""Stands in for `narya`: records its exchanges on a tape, or replays them.

    narya_tape.py TAPE REAL ARGUMENT…      (REAL is empty for a replay)

An exchange is known by the arguments, the commands sent so far, and the text of the files that they
name or import. Compiled files are not part of it, and a replay writes none.
"""

import hashlib
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

PROMPT = "\f[narya]\f\n"
UNRECORDED = 99

TAPE, REAL, *ARGUMENTS = sys.argv[1:]
HERE = Path.cwd()
FOLDERS = [(f"{each}/", f"<up {count}>/") for count, each in enumerate([HERE, *HERE.parents][:3])]
with Path(TAPE).open("a+" if REAL else "r", encoding="utf-8") as _tape:
    _tape.seek(0)
    KNOWN = {entry["key"]: entry for entry in map(json.loads, _tape)}


def portable(text):
    for folder, mark in FOLDERS:
        text = text.replace(folder, mark)
    return re.sub(r"^/\S+(?=: unknown option)", "narya", text)


def local(text):
    for folder, mark in FOLDERS:
        text = text.replace(mark, folder)
    return text


def decoded(content):
    return content.decode(errors="surrogateescape")


def imported(folder, text):
    return [folder / f"{name}.ny" for name in re.findall(r'(?:im|ex)port\s+"([^"]*)"', text)]


def key_of(earlier, asked, files):
    texts = {}
    for file in files:
        if (path := os.path.normpath(file)) not in texts:
            texts[path] = decoded(file.read_bytes()) if file.is_file() else ""
            files += imported(file.parent, texts[path])
    known_by = json.dumps([earlier, portable(asked), [*texts.values()]])
    return hashlib.sha256(known_by.encode()).hexdigest()[:16]


def exchange(key, asked, ask_the_real_one):
    if REAL:
        out, err, code = ask_the_real_one()
        entry = {"key": key, "asked": portable(asked), "out": portable(out), "err": portable(err)}
        if key not in KNOWN:
            KNOWN[key] = entry
            with Path(TAPE).open("a", encoding="utf-8", errors="backslashreplace") as tape:
                tape.write(json.dumps({**entry, "code": code}, ensure_ascii=False) + "\n")
    elif key in KNOWN:
        out, err, code = local(KNOWN[key]["out"]), local(KNOWN[key]["err"]), KNOWN[key]["code"]
        if "user interrupt" in out:
            signal.sigwait([signal.SIGINT])
    else:
        out, code = "", UNRECORDED
        err = f"Not on {TAPE}: {asked!r}. Record it with AGENTKIT_TEST_NARYA=record.\n"
    os.write(2, err.encode(errors="surrogateescape"))
    sys.stdout.buffer.write(out.encode(errors="surrogateescape"))
    sys.stdout.flush()
    if code is not None:
        sys.exit(code)


def run_once():
    given = sys.stdin.buffer.read() if "-" in ARGUMENTS else b""
    asked = " ".join([*ARGUMENTS, decoded(given)]).strip()
    files = [HERE / each for each in ARGUMENTS if each.endswith(".ny")]

    def run():
        done = subprocess.run([REAL, *ARGUMENTS], input=given, capture_output=True)
        return decoded(done.stdout), decoded(done.stderr), done.returncode

    exchange(key_of("", asked, [*files, *imported(HERE, asked)]), asked, run)


def converse():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    child = subprocess.Popen([REAL, *ARGUMENTS], **pipes) if REAL else None
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])

    def send(command):
        child.stdin.write(command.encode(errors="surrogateescape"))
        child.stdin.flush()
        out = ""
        while not out.endswith(PROMPT):
            if not (line := child.stdout.readline()):
                return out, "", child.wait()
            out += decoded(line)
        return out, "", None

    key = key_of("", " ".join(ARGUMENTS), [])
    exchange(key, " ".join(ARGUMENTS), lambda: send(""))
    command = ""
    for line in map(decoded, sys.stdin.buffer):
        command += line
        if line == "\f\n":
            key = key_of(key, command, imported(HERE, command))
            exchange(key, command.removesuffix("\n\f\n"), lambda sent=command: send(sent))
            command = ""


converse() if "-proofgeneral" in ARGUMENTS else run_once()
