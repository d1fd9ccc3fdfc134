"""What a store holds, and whether a later release opens all that an earlier one stored."""


def stored(repo, kind=None):
    """The runs, of which none may be damaged."""
    listed = repo.agentkit("runs", "list", "--json")
    assert listed.stderr == ""
    return [run for run in listed.json["runs"] if kind in (None, run["kind"])]


def assert_holds(opened, stored):
    """A later release may add keys, and must keep every stored value."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_holds(opened[key], value)
    elif isinstance(stored, list):
        for ours, theirs in zip(opened, stored, strict=True):
            assert_holds(ours, theirs)
    else:
        assert opened == stored
