"""Time and peak memory of each command, from start-up, on small inputs and on large ones.

The large inputs are made from the real photos in DATA. Use an idle machine.

    python benchmarks/verbs.py DATA [--only WORD ...]
"""

import argparse
import sys
import tempfile
from pathlib import Path

from timing import PROGRAM, measure, photos_in

MAKER = Path(__file__).with_name("large_inputs.py").absolute()
"""It runs apart, since a child's peak memory counts what its parent held."""
MADE = ("48mp", "4k.mp4", "300-photos", "10000-labelled")
COMMANDS = (
    "--help",
    "detect {photo}",
    "inspect {photo} -o one",
    "inspect {data}/flight/test -o survey --towers {data}/flight/towers.csv",
    "export survey -o findings.xlsx",
    "deliver survey -o delivery",
    "compare survey survey",
    "explain {photo} -o explained",
    "evaluate {data}/idid/test",
    "stress {data}/idid/test --weather fog --level 3",
    "data check {data}/idid",
    "data convert {data}/idid -o converted --format yolo",
    "detect 48mp",
    "inspect 48mp -o large",
    "inspect 4k.mp4 -o filmed",
    "inspect 300-photos -o circled --towers {data}/flight/towers.csv",
    "data check 10000-labelled",
)
IN_PYTHON = "import linepatrol, sys; linepatrol.load_model().detect(sys.argv[1])"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", default=[""], help="Commands with any of these.")
    options = parser.parse_args()
    data = options.data.absolute()
    photo = photos_in(data / "flight/test")[0]
    runs = {
        command: [PROGRAM, *(word.format(data=data, photo=photo) for word in command.split())]
        for command in COMMANDS
    }
    runs["Python: load_model().detect({photo})"] = [sys.executable, "-c", IN_PYTHON, photo]
    print("| | Seconds | Of the processor | Peak memory |")
    with tempfile.TemporaryDirectory() as name:
        for title, words in runs.items():
            if not any(word in title for word in options.only):
                continue
            for made in (made for made in MADE if made in words and not Path(name, made).exists()):
                measure([sys.executable, MAKER, data, made], Path(name))
            run = measure(words, Path(name))
            figures = f"{run.seconds:.1f} | {run.processor:.1f} | {run.megabytes:,.0f} MB"
            print(f"| `{title}` | {figures} |", flush=True)


if __name__ == "__main__":
    main()
