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
