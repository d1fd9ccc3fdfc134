"""Released helpers that a redesign made needless. No document named them. Keep this list short."""

REMOVED = {
    # `runs.verdict` alone decides whether sources are green.
    "gate.state.RECEIPTS_SEARCHED",
    "gate.state.vouches_for_a_commit",
    "hooks.standing.green_receipt",
    # Each kind of run answers for itself.
    "reports.gathering.are_benchmarks",
    "reports.privacy.was_cited_in_public",
    # `gate.reuse.inputs` lists what reuse rests on.
    "gate.fingerprints.toolchain_inputs",
    "gate.shortcut.write_shortcut",
    # `process.child.Child` supervises every child.
    "gate.process.Supervised",
    # `reports.adr_files` reads every form of name.
    "reports.adrs.ADR_FILE",
    "reports.adrs.numbered_files",
    # A list of claims is paged by claims, and folds its further evidence away.
    "site.pages.reports.MAX_EVIDENCE_LINKS",
    "site.pages.reports.REPORTS_PER_PAGE",
    # Claims are read from their figures, which left these patterns and tolerances unused.
    *(
        f"reports.claims.count_phrases.{name}"
        for name in ("ANECDOTE", "BOTH", "NAMED", "OF_THE_SERVER", "REMOTE", "ROUNDS", "SHARES")
    ),
    *(f"reports.claims.count_phrases.{name}" for name in ("SHARED_OUT", "TALLIED", "UNNAMED")),
    *(f"reports.claims.phrases.{name}" for name in ("ANSWERS", "USES", "WHOSE")),
    *(f"reports.claims.judging_durations.{name}" for name in ("CLOCK_SHARE", "WRONG_SECONDS")),
    "reports.claims.failures.failure_statements",
    "reports.claims.quantities.gather_quantities",
    # The driver's own values replace these.
    "checkers.agda.libraries.field_words",
    "server.holes.holes_at",
    "server.lane.Loaded",
}
