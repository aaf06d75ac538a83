"""`python -m grounding.report [OUT]` writes OUT/report/index.html."""

import argparse
import sys
from pathlib import Path

from grounding.cli.failures import exit_status
from grounding.runs.findings import MARGIN


def main() -> None:
    """Read the command line, and write the page."""
    parser = argparse.ArgumentParser(prog="python -m grounding.report", description=__doc__)
    parser.add_argument("out", nargs="?", type=Path, default="results", help="default: results")
    parser.add_argument(
        "--margin",
        type=float,
        default=MARGIN,
        help=f"differences in accuracy below this count as none (default: {MARGIN})",
    )
    parser.add_argument(
        "--metrics",
        type=lambda text: text.replace(",", " ").split(),
        default=(),
        help="the metrics that the mapping study's figures show (default: pair_accuracy,top1)",
    )
    arguments = parser.parse_args()
    from grounding.report.page.writing import write_report

    print(f"Wrote {write_report(arguments.out, arguments.margin, arguments.metrics)}")


if __name__ == "__main__":
    sys.exit(exit_status(main))
