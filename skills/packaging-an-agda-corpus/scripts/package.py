"""Package what extract.py wrote. The same input gives the same bytes."""

import argparse
import gzip
import hashlib
import json
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("raw", type=Path, help="the folder that extract.py wrote")
    parser.add_argument("out", type=Path, help="a folder that does not exist yet")
    arguments = parser.parse_args()
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists. Name a new folder.")
    if not (arguments.raw / "manifest.json").is_file():
        parser.error(f"{arguments.raw} has no manifest.json. Let extract.py run to its end.")
    manifest = json.loads((arguments.raw / "manifest.json").read_bytes())
    lines = sorted((arguments.raw / "rows.jsonl").read_bytes().splitlines(keepends=True))
    if len(lines) != sum(manifest["rows"].values()):
        parser.error("rows.jsonl and manifest.json disagree on the rows. Extract again.")

    archive = gzip.compress(b"".join(lines), mtime=0)
    provenance = {**manifest["source"], "sha256": hashlib.sha256(archive).hexdigest()}
    coverage = {
        "modules": len(manifest["rows"]) + len(manifest["failed"]),
        "failed": sorted(manifest["failed"]),
        "without_rows": sorted(file for file, count in manifest["rows"].items() if count == 0),
        "rows": len(lines),
        "distinct_names": len({json.loads(line)["name"] for line in lines}),
    }
    arguments.out.mkdir(parents=True)
    (arguments.out / "corpus.jsonl.gz").write_bytes(archive)
    for name, value in (("provenance", provenance), ("coverage", coverage)):
        (arguments.out / f"{name}.json").write_text(json.dumps(value, indent=2) + "\n")


if __name__ == "__main__":
    main()
