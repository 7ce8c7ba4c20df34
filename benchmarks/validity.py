"""False translate routes through the real routing code, under labellers whose habits depend on the outcome."""

import argparse
import tempfile
from pathlib import Path

from tests.support.labellers import LABELLERS, false_routes
from tests.support.rig import Rig

_ROUNDS_A_DATABASE = 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=500, help="for each labeller")
    parser.add_argument(
        "--steps", type=int, default=12, help="of 10 live texts, and half the time 10 examples"
    )
    parser.add_argument("--max-languages", type=int, default=14, help="the threshold is 20 times this")
    options = parser.parse_args()
    print(
        f"Budget: {100 / 20 / options.max_languages:.2f}%\n\n| labeller | eroute | naive counter |\n|---|---|---|"
    )
    for labeller in LABELLERS:
        wrong = naive = 0
        for start in range(0, options.rounds, _ROUNDS_A_DATABASE):
            with tempfile.TemporaryDirectory() as home:
                rig = Rig(Path(home), languages=["de"], max_languages=options.max_languages, early_stop=False)
                with rig.service:
                    rounds = min(_ROUNDS_A_DATABASE, options.rounds - start)
                    ours, theirs = false_routes(rig, labeller, rounds, options.steps, seed=start)
            wrong, naive = wrong + ours, naive + theirs
        shares = (f"{count} ({count / options.rounds:.1%})" for count in (wrong, naive))
        print("|", labeller.__name__.replace("_", " "), "|", " | ".join(shares), "|", flush=True)


if __name__ == "__main__":
    main()
