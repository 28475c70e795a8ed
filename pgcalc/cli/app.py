"""Builds the Typer application, and turns every way that a command can end into an exit status."""

import codecs
import errno
import io
import os
import re
import sys
from itertools import zip_longest
from typing import Annotated

import typer

from pgcalc import __version__
from pgcalc.cli.commands import COMMANDS
from pgcalc.cli.dispatch import carry_out
from pgcalc.cli.exits import BAD_INPUT, INTERRUPTED
from pgcalc.cli.options import epilog, typer_command
from pgcalc.cli.streams import ClosedPipe, complain, silence
from pgcalc.errors import InputError
from pgcalc.problem.givens import GIVENS
from pgcalc.render.characters import to_ascii

_HELP = """Exact, annotated working for policy-gradient exam numericals. Start with:

pgcalc update --state left --action -0.3 --alpha 0.01 --return 1

Add --answer to have your own result marked, or run pgcalc practice.
A command's -h has examples and its common options, and --help has them all."""


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"pgcalc {__version__}")
        raise typer.Exit


def build_app(arguments: list[str]) -> typer.Typer:
    """Only as much of the application as these arguments need, since building all of it takes time."""
    app = typer.Typer(pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]})

    @app.callback(help=_HELP, invoke_without_command=True)
    def start(
        context: typer.Context,
        version: Annotated[
            bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
        ] = False,
    ) -> None:
        if context.invoked_subcommand is None:
            print(context.get_help())

    named = next((word for word in arguments[:2] if word in COMMANDS), None)
    flags = {word.partition("=")[0] for word in arguments if named and (word.startswith("--") or word == "-h")}
    completing = "_PGCALC_COMPLETE" in os.environ
    for name, command in COMMANDS.items():
        if named in (None, name):
            function = typer_command(name, command, None if completing else flags, carry_out)
            ending = epilog(name, command, brief="-h" in flags)
            app.command(
                name, help=command.help, short_help=command.summary, epilog=ending, rich_help_panel=command.panel
            )(function)
    return app


def _spell_in_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return to_ascii(error.object[error.start : error.end]).encode("ascii", "backslashreplace").decode(), error.end


def _tidied(arguments: list[str]) -> list[str]:
    """Mends what Typer would stumble on: a word processor's dashes, a bare --plot, and a value split by the shell."""
    words = [re.sub(r"^(?:[–—−][–—−-]?|-[–—−])(?=[a-z-]+(?:=|$))", "--", word) for word in arguments]
    for flag, value, stray in zip(words, words[1:], words[2:], strict=False):
        key = flag.removeprefix("--")
        takes_value = key == "answer" or (key in GIVENS and GIVENS[key].kind != "flag")
        if flag != key and takes_value and re.fullmatch(r"[-−+]?[\d.][\d.,/]*[\])]?|=|-?>|→", stray):
            raise InputError(
                f'{key}: the shell split its value at a space. Put it in quotes: {flag} "{value} {stray}…".'
            )
    pairs = zip_longest(words, words[1:], fillvalue="--")
    return ["--plot=-" if word == "--plot" and after.startswith("--") else word for word, after in pairs]


def run(arguments: list[str]) -> int:
    if sys.stdout is None or sys.stderr is None:  # closed, so there is nobody to answer
        return BAD_INPUT
    codecs.register_error("pgcalc", _spell_in_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="pgcalc")
    try:
        words = _tidied(arguments)
        build_app(words)(words, prog_name="pgcalc")
    except SystemExit as stop:
        closed = isinstance(stop.__context__, BrokenPipeError)
        return _quietly() if closed else int(stop.code or 0)
    except ClosedPipe:
        return _quietly()
    except InputError as error:
        complain(str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        if error.errno == errno.EINVAL and sys.platform == "win32":  # how Windows reports a closed pipe
            return _quietly()
        complain(f"cannot read or write: {error.strerror}.")
        _quietly()
        return BAD_INPUT
    return 0


def _quietly() -> int:
    silence(sys.stdout)
    return 0
