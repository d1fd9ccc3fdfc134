from agentkit.drivers.agda.reader import AgdaReader


def test_a_file_with_a_gate_of_its_own_waits_for_that_gate(agda_2_8, make_library, refresh):
    repo = make_library({"Slow.agda": "module Slow where\n", "Quick.agda": "module Quick where\n"})
    gates = "{check: agda src/Quick.agda, slow: agda src/Slow.agda}"
    repo.write(
        {"agentkit.yaml": f"gate:\n  commands: {gates}\n  covers: {{slow: [src/Slow.agda]}}\n"}
    )
    index = refresh(repo)
    assert index.missing == ("Slow",) and "agentkit gate slow" in index.module("Slow").problem
    repo.run("agda", "src/Slow.agda", expect=0)
    assert refresh(repo).missing == ()


def test_a_deferred_file_is_read_again_only_if_its_names_may_differ(
    agda_2_8, make_library, refresh, monkeypatch
):
    low = "module Low where\npostulate A : Set\n"
    repo = make_library({"Low.agda": low, "Slow.agda": "open import Low\npostulate a : A → B\n"})
    repo.write({"agentkit.yaml": "index:\n  as_text: [src/Slow.agda]\n"})
    refresh(repo)
    with monkeypatch.context() as patched:
        patched.delattr(AgdaReader, "read_text")
        repo.write({"src/Low.agda": f"{low}postulate C : Set\n"})
        assert refresh(repo).get("Slow.a").uses == ("Low.A",)
    repo.write({"src/Low.agda": f"{low}postulate B : Set\n"})
    assert refresh(repo).get("Slow.a").uses == ("Low.A", "Low.B")
