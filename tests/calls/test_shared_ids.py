"""Answers come in any order, so only an ID that one waiting call has can match them."""

import pytest


def call(id_, tool):
    return {"id": id_, "method": "tools/call", "params": {"name": tool, "arguments": {}}}


def answer(id_, success):
    text = f'{{"success": {str(success).lower()}}}'
    return {"id": id_, "result": {"content": [{"type": "text", "text": text}]}}


@pytest.mark.parametrize("id_", [None, 7])
def test_calls_that_wait_under_one_id_have_unknown_outcomes(evidence, id_):
    evidence.journal(
        [
            (1.0, True, call(id_, "slow")),
            (2.0, True, call(id_, "quick")),
            (3.0, False, answer(id_, False)),
            (4.0, False, answer(id_, True)),
            (5.0, True, call(id_, "alone")),
            (6.0, False, answer(id_, True)),
        ]
    )
    outcomes = {each.tool: each.outcome for each in evidence.calls()}
    assert outcomes == {"slow": "unknown", "quick": "unknown", "alone": "ok"}
