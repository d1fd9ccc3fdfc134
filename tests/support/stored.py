"""Comparing what a later release opens with what an earlier one stored."""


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
