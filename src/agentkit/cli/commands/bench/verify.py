import typer

from agentkit.cli.commands.bench.options import Jobs, Limit, Memory, Only, SuiteArgument
from agentkit.cli.output import PROBLEMS_FOUND, JsonFlag, say_json
from agentkit.terminal import counted, say, warn

app = typer.Typer()


@app.command(epilog="Example: agentkit bench verify ../suite --jobs 2")
def verify(
    path: SuiteArgument,
    only: Only = None,
    limit: Limit = None,
    jobs: Jobs = 1,
    memory: Memory = None,
    as_json: JsonFlag = False,
) -> int:
    """Check that each gold is a solve, and each obligation fails only for its holes.

    Exits 1 when one is bad.
    """
    from agentkit.bench.suite import read_suite
    from agentkit.bench.verification import verify_all
    from agentkit.cli.benchmarking import opened_bench, resources_for

    suite = read_suite(path)
    problems, faults = suite.selection(only or ())[:limit], {}
    with opened_bench(suite) as bench:
        for number, each in enumerate(verify_all(bench, problems, resources_for(jobs, memory)), 1):
            faults[each.id] = each.fault
            warn(f"[{number}/{len(problems)}] {each.id}  {'bad' if each.fault else 'ok'}")
    ids = (each.obligation.id for each in problems)
    bad = [{"id": each, "fault": faults[each]} for each in ids if faults[each]]
    verified = len(problems) - len(bad)
    if as_json:
        say_json({"total": len(problems), "verified": verified, "bad": bad})
    else:
        for row in bad:
            say(f"{row['id']}: {row['fault']}")
        say(f"{verified:,} of {counted(len(problems), 'obligation')} verified.")
    return PROBLEMS_FOUND if bad else 0
