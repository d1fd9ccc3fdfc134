"""Whole answers, against those stored in `golden/`. Programs read these keys, so none may go.

After a deliberate change, `AGENTKIT_TEST_GOLDEN=write` stores the new answers for review.
"""

import json
import os
import re
from pathlib import Path

import pytest

from tests.support.served import ADDITION, ORDER

GOLDEN = Path(__file__).with_name("golden")
WRITES = os.environ.get("AGENTKIT_TEST_GOLDEN") == "write"
VARYING = {"elapsedMs", "loadElapsedMs", "peakMemoryBytes", "pid", "totalMs", "rows", "rowsTotal"}

HOLES, BROKEN, METAS = "src/Holes.agda", "src/Broken.agda", "src/Metas.agda"
FILES = {
    HOLES: """module Holes where
open import Agda.Builtin.Nat
open import Peano.Equality renaming (sym to flip)
double : Nat → Nat
double n = {! !} + ?
same : (n : Nat) → n ≡ n
same n = ?
""",
    BROKEN: "module Broken where\nopen import Agda.Builtin.Nat\nx : Nat\nx = Set\ny : Nat\ny = ?\n",
    METAS: "module Metas where\nopen import Agda.Builtin.Nat\nx : Nat\nx = _\ny : Nat\ny = ?\n",
}
REQUESTS = [
    ("check_file", ADDITION, {}),
    ("check_file", ADDITION, {"verbose": True}),
    ("check_file", ADDITION, {"profile": "definitions"}),
    ("check_file", HOLES, {}),
    ("check_file", BROKEN, {}),
    ("check_file", METAS, {"maxDiagnostics": 1}),
    ("check_file", "src/Absent.agda", {}),
    ("get_diagnostics", BROKEN, {}),
    ("get_goal", HOLES, {"line": 7}),
    ("get_goal", HOLES, {"holeIndex": 0, "rewrite": "AsIs", "verbose": True}),
    ("get_goal", HOLES, {"line": 5}),
    ("get_goal", HOLES, {"line": 2}),
    ("check_file", HOLES, {}),
    ("type_of", HOLES, {"expr": "n + 1", "line": 7}),
    ("type_of", HOLES, {"expr": "n", "line": 5}),
    ("type_of", HOLES, {"expr": "doubel"}),
    ("type_of", HOLES, {"expression": "double"}),
    ("normalize", HOLES, {"expr": "2 + 2", "line": 1}),
    ("resolve_name", HOLES, {"name": "flip"}),
    ("resolve_name", HOLES, {"name": "absent"}),
    ("definition_of", HOLES, {"name": "trans"}),
    ("exports_of", HOLES, {"module": "Peano.Equality", "limit": 2}),
    ("exports_of", HOLES, {"module": "Absent"}),
    ("fill_hole", HOLES, {"line": 7, "candidate": "refl", "patch": True}),
    ("fill_hole", HOLES, {"holeIndex": 0, "candidate": "suc ?", "verbose": True}),
    ("fill_hole", HOLES, {"line": 7, "candidate": "n"}),
    ("fill_hole", HOLES, {"line": 7, "candidate": "rfl"}),
    ("fill_hole", HOLES, {"holeIndex": 0, "candidate": "suc) (n"}),
    ("fill_hole", HOLES, {"holeIndex": 1, "candidate": "n", "apply": True}),
    ("fill_hole", METAS, {"candidate": "1"}),
    ("fill_hole", BROKEN, {"candidate": "1"}),
    ("type_of", BROKEN, {"expr": "Nat"}),
    ("type_of", ORDER, {"expr": "≤-trans", "reload": True}),
    ("check_project", None, {}),
]


def steady(value, places):
    """The answer without what differs between runs and machines."""
    if isinstance(value, dict):
        return {key: "…" if key in VARYING else steady(each, places) for key, each in value.items()}
    if isinstance(value, list):
        return [steady(each, places) for each in value]
    if isinstance(value, str):
        for pattern, name in places:
            value = re.sub(pattern, name, value)
    return value


@pytest.mark.parametrize("agda", ["system-agda", "agda-2.8"])
def test_answers_are_the_stored_ones(agda, request, library, direct, home):
    if agda == "agda-2.8":
        request.getfixturevalue("agda_2_8")
    library.write(FILES)
    call = direct(library.root)
    checker = call("check_file", filePath=ORDER)["checker"]
    stored = GOLDEN / f"agda-{checker['version']}.json"
    if not (WRITES or stored.exists()):
        pytest.skip(f"no answers are stored for Agda {checker['version']}")
    places = [
        (re.escape(str(library.root)), "ROOT"),
        (re.escape(str(home)), "HOME"),
        (re.escape(checker["path"]), "AGDA"),
        (re.escape(str(Path(checker["path"]).resolve().parents[1])) + "(?=/)", "TOOLCHAIN"),
        (r"mirrors/\w+", "mirrors/ID"),
        (r"gate-\d{8}-\d{6}-\w+", "RECEIPT"),
        (r"\b[\d.]+ m?s\b", "TIME"),
    ]
    answers = []
    for tool, path, arguments in REQUESTS:
        arguments = {"filePath": path, **arguments} if path else arguments
        answer = steady(call(tool, is_error=None, **arguments), places)
        answers.append({"tool": tool, "arguments": arguments, "answer": answer})
    if WRITES:
        stored.write_text(json.dumps(answers, indent=1, ensure_ascii=False) + "\n", "utf-8")
    for given, expected in zip(answers, json.loads(stored.read_text("utf-8")), strict=True):
        assert given == expected
