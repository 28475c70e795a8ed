"""The generated parts of the README and the docs. Run this file to rewrite them; tests check that they are fresh."""

import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))  # this tree, and not a pgcalc that was installed earlier

from pgcalc import limits
from pgcalc.marking.misreadings import NAMED
from pgcalc.problem.givens import GIVENS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PICTURE = ROOT / "docs" / "images" / "update.svg"
PICTURED = "pgcalc update --state left --action -0.3 --alpha 0.01 --return 1"
# Rich's own template loads a font from the web.
SVG = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg" xml:space="preserve">
<style>
.{unique_id}-matrix {{ font: {char_height}px "DejaVu Sans Mono", Menlo, Consolas, monospace; white-space: pre; }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">{backgrounds}<g class="{unique_id}-matrix">{matrix}</g></g>
</svg>
"""

LIMITS = {
    "Digits in a decimal": limits.NUMBER_DIGITS,
    "A number's power of ten, either way": limits.NUMBER_EXPONENT,
    "Digits that a power such as 0.99^250 takes to hold exactly": limits.EXACT_DIGITS,
    "Operations in a number": limits.NUMBER_OPERATIONS,
    "Depth of brackets and powers": limits.NESTING,
    "Characters in a name": limits.NAME_LENGTH,
    "Entries in a vector or a table": limits.VECTOR_ENTRIES,
    "Entries in a matrix": limits.ARRAY_ENTRIES,
    "Steps in all the episodes, or rewards in a list": limits.EPISODE_STEPS,
    "Steps × (parameters + actions + n + 14) in an update": limits.WORK,
    "Steps, where α or γ stays a symbol": limits.SYMBOLIC_STEPS,
    "Terms in a result that holds symbols": limits.SYMBOLIC_TERMS,
    "Decimal places": limits.PLACES,
    "States in an MDP": limits.MDP_STATES,
    "Actions in an MDP": limits.MDP_ACTIONS,
    "Parameters in `theorem`": limits.MDP_PARAMETERS,
    "Actions in `theorem` for one state": limits.THEOREM_ACTIONS,
    "States × actions × parameters in `theorem`": limits.THEOREM_WORK,
    "Parameters in a `model`": limits.MODEL_PARAMETERS,
    "A model's operations × its parameters": limits.MODEL_SIZE,
    "The product of a model's nested exponents": limits.MODEL_POWER,
    "Parameters in a natural step": limits.NATURAL_PARAMETERS,
    "n, with a discount for each step": limits.NESTED_DISCOUNTS,
    "Episodes × runs × step sizes in `train`": limits.TRAINING_EPISODES,
    "Bytes in a problem file, or in a line of JSON Lines": limits.FILE_BYTES,
    "Values in a problem file": limits.FILE_VALUES,
    "Lines on a sheet of working": limits.SHEET_LINES,
    "Characters on one line of a sheet": limits.SHEET_LINE_LENGTH,
    "Characters on a sheet": limits.SHEET_LENGTH,
    "Bytes in a class's CSV": limits.CLASS_BYTES,
    "Bytes in pgcalc's own output, read back": limits.OUTPUT_BYTES,
}


def table(name):
    if name == "givens":
        head = ["Group", "Key", "Meaning"]
        rows = [
            [given.group, f"`{key}`", given.help + f" One of `{'`, `'.join(given.choices)}`." * bool(given.choices)]
            for key, given in GIVENS.items()
        ]
    elif name == "slips":
        hints = {slip.name: slip.hint for slip in reversed(NAMED)}
        head, rows = ["Slip", "Hint"], [[f"`{name}`", hints[name]] for name in dict.fromkeys(s.name for s in NAMED)]
    else:
        head, rows = ["What", "At most"], [[what, f"{most:,}"] for what, most in LIMITS.items()]
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *rows])


def shell(command, folder, **settings):
    launcher = Path(folder, ".bin", "pgcalc")
    launcher.parent.mkdir(exist_ok=True)
    launcher.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m pgcalc "$@"\n')
    launcher.chmod(0o755)
    path = os.pathsep.join([str(launcher.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {"PATH": path, "PYTHONPATH": str(ROOT), "COLUMNS": "80", "PYTHONUTF8": "1", "HOME": str(folder)}
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder, env=environment | settings, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8",
    )  # fmt: skip
    assert done.returncode in (0, 1) and "Traceback" not in done.stderr, f"{command}\n{done.stderr}"
    return done.stdout


def refreshed(page, folder):
    """A page with its tables made again, and the commands in its console blocks run again."""
    shutil.copytree(ROOT / "examples", Path(folder, "examples"), dirs_exist_ok=True)

    def session(block):
        commands = re.findall(r"^\$ ((?:.*\\\n)*.*)\n", block[1], re.MULTILINE)
        return "```console\n" + "".join(f"$ {command}\n{shell(command, folder)}" for command in commands) + "```"

    text = re.sub(r"```console\n(.*?)```", session, page.read_text("utf-8"), flags=re.DOTALL)
    return re.sub(r"(<!-- table: (\w+) -->\n).*?(?=<!-- end)", lambda m: m[1] + table(m[2]), text, flags=re.DOTALL)


def picture(folder):
    console = Console(record=True, width=80, file=io.StringIO())
    console.print(f"$ {PICTURED}\n", style="bold", highlight=False)
    console.print(Text.from_ansi(shell(PICTURED, folder, FORCE_COLOR="1", TERM="xterm").rstrip()))
    return console.export_svg(title="", code_format=SVG, unique_id="pgcalc")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for each in PAGES:
            each.write_text(refreshed(each, scratch), "utf-8")
        PICTURE.write_text(picture(scratch), "utf-8")
        shutil.copy(Path(scratch, "corridor.png"), PICTURE.with_name("corridor.png"))
