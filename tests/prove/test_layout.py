from agentkit.prove.layout import laid_out_clauses


def test_a_long_pair_is_broken_after_its_comma():
    text = "both x = first-half (f x) x , second-half (g x) x"

    assert laid_out_clauses(text, 30) == "both x =\n  first-half (f x) x ,\n  second-half (g x) x"
