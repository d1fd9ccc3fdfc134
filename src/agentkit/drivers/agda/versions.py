"""Comparing versions such as `2.6.2.2`."""


def version_numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def has_mimer(version: str) -> bool:
    return version_numbers(version) >= (2, 7)
