"""The axioms beneath what Lake built, by Lean's own account."""

import re
from collections.abc import Iterator
from pathlib import Path

from agentkit.checkers.checker import Ask, Build, Question
from agentkit.checkers.hazards import PlacedHazard
from agentkit.checkers.lean.coverage import built_modules

STANDARD_AXIOMS = frozenset({"propext", "Classical.choice", "Quot.sound"})

# For each declaration of the given modules, it follows what leaves them down to the axioms.
# Each outside constant is visited once, so a dependency's axiom is named at its first user.
# A declaration that went round the kernel needs no axiom, so the kernel then reads them all again.
# A rejection is printed with `!` in the axiom's place.
_PROGRAM = r"""
import Lean
import Lean.Replay
open Lean

def listAxioms (env : Environment) (modules : Array Name) : IO Unit := do
  let own := modules.filterMap fun m => (env.getModuleIdx? m).map fun i => (m, i.toNat)
  let indices := own.foldl (fun (set : Std.HashSet Nat) (_, i) => set.insert i) {}
  let mut seen : NameSet := {}
  for (m, i) in own do
    for info in env.header.moduleData[i]!.constants do
      let line := (declRangeExt.find? env info.name).map (·.selectionRange.pos.line)
      let say (assumed : Name) := IO.println s!"agentkit\t{m}\t{line.getD 0}\t{assumed}"
      if info matches .axiomInfo _ then say info.name
      let mut pending := info.getUsedConstantsAsSet.toList
      repeat
        let name :: rest := pending | break
        pending := rest
        if (env.getModuleIdxFor? name).any (indices.contains ·.toNat) then continue
        match env.find? name with
        | some (.axiomInfo _) => say name
        | some used =>
          unless seen.contains name do
            seen := seen.insert name
            pending := used.getUsedConstantsAsSet.toList ++ pending
        | none => pure ()

def load (modules : Array Name) : IO Environment :=
  importModules (modules.map ({ module := · })) {}

def replayOwn (env : Environment) (modules : Array Name) : IO Unit := do
  let mut again := modules.foldl (·.insert ·) ({} : NameSet)
  let mut base := #[]
  let mut constants : Std.HashMap Name ConstantInfo := {}
  for m in env.header.moduleNames, data in env.header.moduleData do
    if again.contains m || data.imports.any (again.contains ·.module) then
      again := again.insert m
      for info in data.constants do constants := constants.insert info.name info
    else
      base := base.push m
  let start ← load base
  try discard (start.replay constants) catch error =>
    let text := toString error
    let name := ((text.splitOn "'").getD 1 "").toName
    let m := (env.getModuleIdxFor? name).map (env.header.moduleNames[·.toNat]!)
    IO.println s!"agentkit\t{m.getD .anonymous}\t0\t!"

def report (env : Environment) (modules : Array Name) : IO Unit := do
  listAxioms env modules
  replayOwn env modules

def main (arguments : List String) : IO Unit := do
  initSearchPath (← findSysroot)
  let modules := arguments.toArray.map fun text => (text.splitOn ".").foldl Name.mkStr .anonymous
  -- Two modules that declare one name cannot be loaded together.
  match ← (load modules).toBaseIO with
  | .ok env => report env modules
  | .error _ => for m in modules do report (← load #[m]) #[m]
"""
_ANSWER = re.compile(r"(?m)^agentkit\t(.+)\t(\d+)\t(.+)$")


def list_axioms(build: Build, ask: Ask) -> list[PlacedHazard] | None:
    """None where Lake built nothing, since `lean FILE` leaves nothing to ask about."""
    packages: dict[Path, dict[str, str]] = {}
    for invocation in build.invocations:
        if modules := built_modules(invocation, build.root, build.files):
            packages.setdefault(invocation.folder, {}).update(modules)
    if not packages:
        return None
    return [
        hazard for folder, modules in packages.items() for hazard in _axioms(folder, modules, ask)
    ]


def _axioms(folder: Path, modules: dict[str, str], ask: Ask) -> Iterator[PlacedHazard]:
    command = ["lake", "env", "lean", "--run", "Axioms.lean", *modules]
    output = ask(Question(folder, command, ("Axioms.lean", _PROGRAM)))
    for module, line, name in _ANSWER.findall(output):
        file, number = modules.get(re.sub("[«»]", "", module)), int(line) or None
        if name == "!":
            message = "Lean's kernel rejects a declaration here, so the build skipped its check."
            yield PlacedHazard("kernel-rejected", message, file)
        elif name == "sorryAx":
            yield PlacedHazard("sorry", "Lean finds `sorryAx` beneath this.", file, number)
        elif name not in STANDARD_AXIOMS:
            yield PlacedHazard("axiom", f"Lean lists the axiom `{name}`.", file, number)
