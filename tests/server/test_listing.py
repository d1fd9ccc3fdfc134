"""Which tools a project is offered, and how much of an agent's context their listing takes."""

import json

import pytest

from agentkit.drivers.errors import Refusal
from agentkit.drivers.registry import Drivers
from agentkit.project.checkout import find_checkout
from agentkit.server.tools.registry import TOOLS, describe_tool, instructions, offered_tools

CHECKING = ("_file", "_hole", "_project", "_terms", "split", "auto", "queries")


def test_the_agda_tools_list_in_20_000_characters(tmp_path):
    entries = [describe_tool(*each) for each in offered_tools(["agda"]).items()]
    assert len(json.dumps(entries, ensure_ascii=False, separators=(",", ":"))) <= 20_000
    # The index's tools, `prove` and `review_changes` share the other 6,500.
    own = [each for each in entries if TOOLS[each["name"]].run.__module__.endswith(CHECKING)]
    assert len(own) == 14 and len(json.dumps(own, separators=(",", ":"))) <= 13_500
    # Claude Code cuts whatever is longer.
    texts = [instructions(tmp_path), *(tool.description for tool in TOOLS.values())]
    assert max(map(len, texts)) <= 2048


@pytest.mark.parametrize(
    ("files", "has_agda"),
    [([], True), (["A.lean"], False), (["A.lean", "doc/B.lagda.md"], True)],
)
def test_a_project_gets_the_tools_of_its_own_checkers(repo, files, has_agda):
    repo.write(dict.fromkeys(files, ""))
    tools = offered_tools(Drivers(find_checkout(repo.root)).checkers_used())
    assert ("check_project" in tools, "fill_hole" in tools) == (True, has_agda)


def test_exposing_narrows_the_tools_and_adds_none():
    assert list(offered_tools(["agda"], ["type_of", "check_file"])) == ["check_file", "type_of"]
    with pytest.raises(Refusal, match="unknown tool `type_of`"):
        offered_tools(["lean"], ["type_of"])
