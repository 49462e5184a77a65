"""badge.svg. It is green only when every release in the run works."""

from triton_compat import rendering
from triton_compat.analysis import findings
from triton_compat.analysis.support import Standing
from triton_compat.report.answer import Answer
from triton_compat.worker import verdict

GREEN, AMBER, RED, GREY = "#1a7f37", "#9a6700", "#cf222e", "#59636e"
LONGEST = 48


def render(answer: Answer) -> str:
    overall = answer.overall
    works, fails = overall.releases(Standing.WORKS), overall.releases(Standing.FAILS)
    share = f"works on {len(works)} of {len(overall.standings)} releases"
    if len(works) == len(overall.standings) and verdict.exit_code(answer.columns) is verdict.ExitCode.OK:
        narrowed = findings.narrowing(answer.columns)
        message, colour = ("not every test ran", AMBER) if narrowed else (overall.in_words(Standing.WORKS), GREEN)
    elif works:
        message, colour = share, AMBER
    elif fails:
        message, colour = f"fails on {len(fails)} of {len(overall.standings)} releases", RED
    else:
        message, colour = "CPU only" if set(overall.standings.values()) == {Standing.CPU_ONLY} else "not verified", GREY
    message = message if len(message) <= LONGEST else share
    return rendering.render("badge.svg.j2", message=message, colour=colour, width=round(len(message) * 6.3) + 14)
