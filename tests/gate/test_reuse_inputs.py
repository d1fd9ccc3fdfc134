"""Whatever changes a receipt's toolchain digest also voids the reuse cache."""

import os
from typing import get_args

import pytest

from agentkit.gate.reuse.inputs import InputKind, Inputs, cache_digest, receipt_digest
from tests.support.gates import script


@pytest.mark.parametrize("kind", get_args(InputKind))
@pytest.mark.parametrize("root", [".", "elsewhere"])
def test_each_kind_of_input_reaches_both_digests(tmp_path, monkeypatch, kind, root):
    tool, root = script(tmp_path / "tool", "true"), tmp_path / root
    (link := tmp_path / "link").symlink_to(tool)
    names = {"files": tool, "globs": tmp_path / "t*l", "programs": tool, "links": link}
    inputs = [Inputs(kind, [str(names.get(kind, "STEERING"))])]
    before = receipt_digest(inputs, root), cache_digest(inputs)
    assert before == (receipt_digest(inputs, root), cache_digest(inputs))
    # An edit that keeps the size and the modification time.
    status = tool.stat()
    draft = script(tmp_path / "draft", "exit")
    os.utime(draft, ns=(status.st_atime_ns, status.st_mtime_ns))
    draft.replace(tool)
    link.unlink()
    monkeypatch.setenv("STEERING", "-n")
    assert receipt_digest(inputs, root) != before[0]
    assert cache_digest(inputs) != before[1]
