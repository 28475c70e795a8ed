"""From a command's name to its code. Each is imported only as it runs, so that --help needs no SymPy."""

from pgcalc.cli.options import Request


def carry_out(request: Request) -> int:
    match request.command:
        case "solve":
            from pgcalc.cli.solving import solve_files as action
        case "check":
            from pgcalc.cli.checking import check as action
        case "issue":
            from pgcalc.cli.quizzing import issue as action
        case "practice":
            from pgcalc.cli.practising import practice as action
        case "derive":
            from pgcalc.cli.studying import derive as action
        case "formulas":
            from pgcalc.cli.studying import formulas as action
        case "train":
            from pgcalc.cli.studying import train as action
        case _:
            from pgcalc.cli.solving import solve_flags as action
    return action(request)
