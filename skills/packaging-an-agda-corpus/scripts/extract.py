"""Ask Agda for the names and types that each file's module exports at its top level."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from pathlib import Path


def output_of(*command: str) -> str | None:
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    return done.stdout.strip() if done.returncode == 0 else None


def exports(file: Path) -> list[dict[str, str]]:
    """Raises ValueError, with Agda's message, unless the module checks."""
    # The interactive mode accepts holes and exits 0 after errors, so a batch run judges.
    batch = subprocess.run(["agda", file], capture_output=True, encoding="utf-8")
    if batch.returncode != 0:
        raise ValueError(batch.stdout + batch.stderr)
    path = '"' + "".join(f"\\{ord(character)}\\&" for character in str(file.resolve())) + '"'
    commands = (f"Cmd_load {path} []", 'Cmd_show_module_contents_toplevel AsIs ""')
    answers = subprocess.run(
        ["agda", "--interaction-json"],
        input="".join(f"IOTCM {path} None Direct ({command})\n" for command in commands),
        capture_output=True,
        encoding="utf-8",
    ).stdout
    for line in answers.replace("JSON> ", "").split("\n"):
        info = json.loads(line).get("info", {}) if line.startswith("{") else {}
        if info.get("kind") == "ModuleContents":
            return [
                {"file": str(file), "name": entry["name"], "type": " ".join(entry["term"].split())}
                for entry in info["contents"]
            ]
    raise ValueError(f"Agda listed no contents: {answers[-500:]}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a folder that does not exist yet")
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists. Name a new folder, so that nothing stale is kept.")
    status = output_of("git", "status", "--porcelain")
    source = {
        "commit": output_of("git", "rev-parse", "HEAD") or "unknown",
        "dirty": None if status is None else bool(status),
        "agda": (output_of("agda", "--version") or "unknown").splitlines()[0],
    }
    arguments.out.mkdir(parents=True)
    counts, failed = {}, []
    with (arguments.out / "rows.jsonl").open("w", encoding="utf-8") as rows:
        for file in arguments.files:
            try:
                found = exports(file)
            except ValueError as error:
                print(f"{file} failed:\n{error}", file=sys.stderr)
                failed.append(str(file))
                continue
            counts[str(file)] = len(found)
            rows.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in found)
    # Written last, so that an interrupted run cannot be packaged.
    manifest = {"source": source, "rows": counts, "failed": failed}
    (arguments.out / "manifest.json").write_text(json.dumps(manifest, indent=2), encoding="utf-8")
    print(f"{len(counts)} modules extracted, {len(failed)} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
