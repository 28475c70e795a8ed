"""`derive`, `formulas` and `train`."""

from pgcalc import api
from pgcalc.cli import streams
from pgcalc.cli.commands import DERIVATIONS
from pgcalc.cli.options import Request
from pgcalc.cli.printer import Printer
from pgcalc.errors import InputError, listed
from pgcalc.render.charts import check_picture_path


def derive(request: Request) -> int:
    printer = Printer(request.options)
    if not request.options["topic"]:
        raise InputError(f"name what to derive: {listed(DERIVATIONS, 'or')}.")
    printer.show(api.derive(request.options["topic"]))
    printer.close()
    return 0


def formulas(request: Request) -> int:
    printer = Printer(request.options)
    printer.show(api.formulas(request.options["topic"] or None))
    printer.close()
    return 0


def train(request: Request) -> int:
    options, printer = request.options, Printer(request.options)
    picture = options.get("plot", "-")
    if picture != "-":
        check_picture_path(picture)
    settings = {
        name.replace("-", "_"): options[name] for name in ("alpha", "episodes", "runs", "max-steps") if name in options
    }
    with streams.progress_bar("Training") as progress:
        training = api.train(options["environment"], progress=progress, **settings, **request.givens)
    printer.show(training)
    printer.close()
    if picture != "-":  # last, so that a full disk does not lose a long study
        training.save_plot(picture)
    return 0
