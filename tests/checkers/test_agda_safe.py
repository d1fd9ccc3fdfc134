"""The scan, held against `agda --safe` itself on each Agda."""

import re
import subprocess

import pytest

from agentkit.checkers.agda.hazards import scan
from agentkit.checkers.agda.options import option_names, unsafe_options

pytestmark = pytest.mark.usefixtures("every_agda")

DATA = "data T : Set where t u : T\n"
LOOP = "f : T\nf = f\n"
POSTULATE = "postulate A : Set\n"
# The first two are tried in pairs. Agda refuses the others in any pragma.
LEFT_OUT = {"--with-K", "--flat-split", "--no-flat-split", "--count-clusters", "--help"}


def agda(folder, *arguments):
    done = subprocess.run(
        ["agda", *arguments], cwd=folder, capture_output=True, text=True, timeout=60
    )
    return done.returncode, done.stdout


def refused_as_unsafe(folder, text, name="M.agda"):
    """Whether Agda takes the file, and refuses it under `--safe`."""
    (folder / name).write_text(text)
    code, output = agda(folder, "--safe", name)
    if code:
        assert agda(folder, name)[0] == 0, output
    return bool(code)


def listed_options(folder):
    return re.findall(r"(?m)^ +(?:-\S+(?: \S+)? +)?(--[\w-]+)(=?)", agda(folder, "--help")[1])


def test_every_option_in_the_help_is_known(tmp_path):
    options = [name for name, _ in listed_options(tmp_path)]
    assert len(options) > 100
    assert [each for name in options for each in unsafe_options([name]) if not each.is_known] == []


def test_no_option_that_is_taken_for_safe_is_refused(tmp_path):
    """Agda names all that it refuses, so few runs cover them. The last of two opposites counts."""
    help_text = agda(tmp_path, "--help")[1]
    for_files = help_text[help_text.index("--show-implicit") : help_text.index("backend options")]
    plain = [name for name, value in listed_options(tmp_path) if not value and name in for_files]
    safe = [name for name in plain if not unsafe_options([name]) and name not in LEFT_OUT]
    assert len(safe) > 50
    for has_no in (True, False):
        options = [name for name in safe if name.startswith("--no-") == has_no]
        text = f"{{-# OPTIONS --safe {' '.join(options)} #-}}\nmodule M where\n"
        (tmp_path / "M.agda").write_text(text)
        code, output = agda(tmp_path, "M.agda")
        assert code == 0, output


@pytest.mark.parametrize(
    "options",
    [
        "--allow-unsolved-metas",
        "--type-in-type --rewriting",
        "--cubical --with-K",
        "--with-K --erased-cubical",
        "--without-K --with-K",
        "--large-indices",
        "--large-indices --no-forced-argument-recursion",
        "--large-indices --no-forced-argument-recursion --without-K",
        "--allow-unsolved",
        "--exact-sp",
        "--flat-split",
        "-W ignore --termination-depth=2",
    ],
)
def test_options_and_their_pairs_are_judged_as_agda_judges_them(tmp_path, options):
    text = f"{{-# OPTIONS {options} #-}}\nmodule M where\n"
    (tmp_path / "M.agda").write_text(text)
    if "Unrecognized option" in agda(tmp_path, "M.agda")[1]:
        assert options.startswith(("--large", "--allow-unsolved", "--exact-sp"))
        return
    safely = text.replace("OPTIONS", "OPTIONS --safe")
    (tmp_path / "M.agda").write_text(safely)
    assert bool(list(scan("M.agda", text))) == bool(agda(tmp_path, "M.agda")[0])


UNSOUND = {
    "eta": "record R : Set where\n  coinductive\n  field r : R\n{-# ETA R #-}\n",
    "injective": "g : T → T\ng _ = t\n{-# INJECTIVE g #-}\n",
    "terminating": "{-#TERMINATING #-}\n" + LOOP,
    "after-a-string": '{-# WARNING_ON_USAGE t "#-} {-" #-}\n' + POSTULATE + "-- -}\n",
    "after-foreign-code": "{-# FOREIGN GHC {-# X #-} {- x#-} #-}\n" + POSTULATE + "-- -}\n",
    "after-a-line-separator": "-- a comment\u2028" + POSTULATE,
}


@pytest.mark.parametrize("body", UNSOUND.values(), ids=UNSOUND)
def test_what_agda_refuses_as_unsafe_is_named(tmp_path, body):
    text = f"module M where\n{DATA}{body}"
    assert refused_as_unsafe(tmp_path, text)
    assert {each.rule for each in scan("M.agda", text)} <= {"postulate", "unsafe-pragma"}
    assert len(list(scan("M.agda", text))) == 1


def test_what_it_accepts_is_not(tmp_path):
    text = f"module M where\n{DATA}g : T → T\ng t = t\n{{-# CATCHALL #-}}\ng _ = u\n"
    text += "{-# INLINE g #-}\n"
    text += "{-# FOREIGN GHC {-# LANGUAGE A #-} {-# LANGUAGE B #-} postulate #-}\n"
    assert not refused_as_unsafe(tmp_path, text)
    assert list(scan("M.agda", text)) == []


HEADER = "..\n  ::\n  module M where\n\n"
LITERATE = {
    "hidden": (f"{HEADER}..\n  ::\n  {POSTULATE}", True),
    "honest": (HEADER, False),
    "after-a-comment": (f"{HEADER}.. note::\n\n  {POSTULATE}", False),
    "less-indented-than-its-opener": (f"{HEADER}Text\n\n     A list::\n\n  {POSTULATE}", True),
    "not-indented": (f"{HEADER}Text::\n\nMore\n\n  {POSTULATE}", False),
}


@pytest.mark.parametrize(("text", "is_code"), LITERATE.values(), ids=LITERATE)
def test_restructured_text_is_split_as_agda_splits_it(tmp_path, text, is_code):
    assert refused_as_unsafe(tmp_path, text, "M.lagda.rst") == is_code
    assert [each.rule for each in scan("M.lagda.rst", text)] == ["postulate"] * is_code


def test_the_runtimes_options_are_not_agdas():
    words = ["+RTS", "--info", "-RTS", "--allow-unsolved"]
    assert list(option_names(words)) == ["--allow-unsolved-metas"]
