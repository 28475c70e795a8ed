"""No sentence is false of the numbers."""

import pytest

LEFT = "update --state left --action -0.3 --alpha 0.01"


@pytest.mark.parametrize(
    ("line", "false"),
    [
        ("update --theta 0,0 --x 1,0.01 --sigma 1 --action 1 --return 1 --alpha 0.5 --carry 1", "0 elsewhere"),
        (f"{LEFT} --grad-logpi 0,1,0 --return 1", "one-hot"),
        ("update --preferences 1,2 --pi 0.9,0.1 --action a1 --return 1 --alpha 0.1", "now more likely"),
        ("update --model θ^2*x --theta 1 --x 1 --mu 3 --sigma 1 --action 2 --return 1 --alpha 0.1", "from 3"),
        ("update --state left --action -0.5 --alpha 0.1 --return 1", "reinforced"),
        ("update --theta 1,1 --x 0,0 --sigma 1 --action 1 --alpha 0.1 --return 1", "pulls the mean"),
        ("update --episode s,50000,1,s,50000,0 --features s=1 --theta 0 --sigma 1 --alpha 0.5 --gamma 1", "diverges"),
        ("train lane-keeping --alpha 1 --episodes 20 --runs 2 --seed 1 --log-sigma 0 --learn-sigma", "starting"),
    ],
)
def test_what_is_false_is_not_said(cli, line, false):
    ran = cli(line)
    assert ran.status == 0 and false not in " ".join(ran.out.split())


def test_a_remark_is_made_once_along_an_episode(cli):
    assert cli("update --episode left,0,1,right,0.6,1,left,0,1 --gamma 1 --alpha 0.001").out.count("good outcome") == 1


def test_gaes_summary_has_the_values_and_td_errors(cli):
    lines = cli("advantage --rewards 1,2 --values 0.5,1 --gamma 1 --lambda 0.5").out.splitlines()
    start = lines.index("Summary")
    assert [line.split() for line in lines[start + 1 : start + 4]] == [
        ["t", "R", "V", "δ", "Â"],
        ["0", "1", "0.5", "1.5", "2"],
        ["1", "2", "1", "1", "1"],
    ]
