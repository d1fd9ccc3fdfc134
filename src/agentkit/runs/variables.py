"""Environment variables as a record keeps them: as digests, since a value may be a secret."""

import hashlib
import os
from collections.abc import Iterable, Mapping


def variable_digest(name: str, salt: str = "", among: Mapping[str, str] = os.environ) -> str:
    """Of a variable that is set. It covers the name, so that a redacted copy can drop that."""
    return hashlib.sha256(os.fsencode(f"{salt}\0{name}={among[name]}")).hexdigest()[:16]


def variable_digests(names: Iterable[str]) -> dict[str, str | None]:
    return {name: variable_digest(name) if name in os.environ else None for name in sorted(names)}
