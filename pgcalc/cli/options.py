"""Turns a command's declaration, and the table of givens, into a function that Typer can read."""

from collections.abc import Callable, Sequence
from inspect import Parameter, Signature
from typing import Annotated, Any, NamedTuple

import typer

from pgcalc.errors import InputError, quoted
from pgcalc.problem.givens import ALIASES, GIVENS, SOFTMAX_LAYOUTS, Given


class Option(NamedTuple):
    name: str
    metavar: str  # empty for a flag; choices are separated by |
    help: str
    panel: str = "Output"
    repeats: bool = False
    hidden: bool = False


class Argument(NamedTuple):
    name: str
    help: str
    several: bool = False
    choices: tuple[str, ...] = ()
    optional: bool = False


class Command(NamedTuple):
    panel: str
    summary: str
    example: str
    options: tuple[Option, ...]
    arguments: tuple[Argument, ...] = ()
    takes_givens: bool = True
    common: str = ""  # the options that -h lists, if it does not list them all

    @property
    def help(self) -> str:
        return "".join(f"\b{example}\n\n" for example in self.example.split("\n\n")) + self.summary


def epilog(name: str, command: Command, brief: bool) -> str:
    if brief and command.common:
        return f"pgcalc {name} --help lists every option."
    if name not in GIVENS["theta-rows"].commands.split():
        return ""
    gaussian = "θ and x vectors: a Gaussian, or a sigmoid      --theta 1,0 --x 1,2"
    return "\n".join(["\bThe layouts of θ", gaussian, "And for a softmax:", *SOFTMAX_LAYOUTS])


class Request(NamedTuple):
    """What was typed, still as text."""

    command: str
    options: dict[str, Any]
    givens: dict[str, Any]


_METAVARS = {
    "flag": "", "name": "NAME", "names": "NAMES", "text": "TEXT", "episodes": "STEPS", "features": "TABLE",
    "array": "ARRAY", "parameters": "ARRAY", "vector": "VECTOR", "rows": "VECTOR", "table": "ARRAY",
    **dict.fromkeys(("column", "chances", "proportions", "flags"), "VECTOR"), "taken": "NAMES", "by_name": "VECTOR",
    "values": "TABLE", "action": "ACTION",
}  # fmt: skip


def _option_for(given: Given, command: str) -> Option:
    metavar = "|".join(given.choices) or _METAVARS.get(given.kind, "NUMBER")
    return Option(given.key, metavar, given.help, given.group, given.repeats, command not in given.commands.split())


def _with_choices(help: str, choices: Sequence[str]) -> str:
    return f"{help} One of {', '.join(choices)}." if choices else help


def _parameter(option: Option) -> Parameter:
    choices = option.metavar.split("|") if "|" in option.metavar else []
    declared = typer.Option(
        f"--{option.name}",
        *(f"--{alias}" for alias, key in ALIASES.items() if key == option.name),
        metavar="WORD" if choices else option.metavar or None,
        help=_with_choices(option.help, choices),
        rich_help_panel=option.panel,
        hidden=option.hidden,
        show_default=False,
        autocompletion=(lambda: choices) if choices else None,
    )
    # Every value is collected, so that a repeated option is noticed and not silently replaced.
    kind, default = (list[str] | None, None) if option.metavar else (bool, False)
    return Parameter(
        _identifier(option.name), Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, declared]
    )


def _positional(argument: Argument) -> Parameter:
    declared = typer.Argument(
        metavar=argument.name.upper(),
        help=_with_choices(argument.help, argument.choices),
        show_default=False,
        autocompletion=(lambda: argument.choices) if argument.choices else None,
    )
    kind = list[str] if argument.several else str
    default = "" if argument.optional else Parameter.empty
    return Parameter(
        _identifier(argument.name), Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, declared]
    )


def _identifier(name: str) -> str:
    return name.replace("-", "_") + "_"


def _single(option: Option, values: Any) -> Any:
    if not isinstance(values, list) or (option.repeats and len(values) > 1):
        return values
    if len(set(values)) > 1:
        raise InputError(
            f"--{option.name} is given twice, as {quoted(values[0])} and {quoted(values[-1])}. Give it once."
        )
    return values if option.repeats and option.name not in GIVENS else values[0]


def typer_command(
    name: str, command: Command, flags: set[str] | None, action: Callable[[Request], int]
) -> Callable[..., None]:
    """Building an option takes time. If `flags` are all options of this command, no others are built."""
    own = {option.name for option in command.options}
    givens = [_option_for(given, name) for key, given in GIVENS.items() if command.takes_givens and key not in own]
    options = [*givens, *command.options]
    if flags and "-h" in flags and command.common:
        options = [o._replace(panel="Options", hidden=o.name not in command.common.split()) for o in options]
    elif flags is not None and flags <= {f"--{option.name}" for option in options}:
        options = [option for option in options if f"--{option.name}" in flags]

    def function(**typed: Any) -> None:
        def collected(options: Sequence[Option]) -> dict[str, Any]:
            return {o.name: _single(o, value) for o in options if (value := typed.get(_identifier(o.name)))}

        positional = {argument.name: typed[_identifier(argument.name)] for argument in command.arguments}
        raise typer.Exit(action(Request(name, collected(command.options) | positional, collected(givens))))

    parameters = [*map(_positional, command.arguments), *map(_parameter, options)]
    function.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return function
