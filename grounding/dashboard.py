"""`python -m grounding.dashboard --entity TEAM` builds the W&B workspace that compares models."""

import argparse
import sys
from typing import Any

from grounding.cli.failures import exit_status
from grounding.errors import GroundingError, first_line, require
from grounding.results.tracking import is_logged_in, quieten

METRICS = ("top1", "exact_top1", "top3", "in_domain", "distance")
# Runs are grouped by all of these, since a bar that averaged over any would mean nothing.
GROUPING = ("domain", "split", "world_transform", "model", "run_folder")


def workspace(entity: str, project: str) -> Any:
    quieten()
    try:
        import wandb_workspaces.reports.v2 as panels
        import wandb_workspaces.workspaces as spaces
    except ImportError:
        raise GroundingError('The dashboard needs an extra: pip install ".[dashboard]"') from None

    def section(name: str, contents: list[Any]) -> Any:
        return spaces.Section(name=name, panels=contents, is_open=True)

    def scatter(title: str, x: Any, y: str, **options: Any) -> Any:
        return panels.ScatterPlot(title=title, x=x, y=panels.SummaryMetric(y), **options)

    bars = [panels.BarPlot(title=key, metrics=[key], max_runs_to_show=100) for key in METRICS]
    size = panels.Config("parameters")
    return spaces.Workspace(
        entity=entity,
        project=project,
        name="Models compared",
        sections=[
            section("Scores", bars),
            section("Uncertainty", [panels.BarPlot(metrics=["top1_low", "top1", "top1_high"])]),
            section(
                "Over model size",
                [scatter(key, size, key, log_x=True) for key in ("top1", "distance")],
            ),
            section(
                "Against baselines",
                [
                    scatter(f"top1 against {key}", panels.SummaryMetric(key), "top1")
                    for key in ("best_baseline_top1", "chance")
                ],
            ),
            section("Cost", [panels.BarPlot(metrics=["inference_seconds"])]),
        ],
        runset_settings=spaces.RunsetSettings(
            filters=[spaces.Summary("status") == "finished"],
            groupby=[spaces.Config(key) for key in GROUPING],
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m grounding.dashboard", description=__doc__)
    parser.add_argument("--entity", help="the W&B team or user; default: your default entity")
    parser.add_argument("--project", default="grounding")
    parser.add_argument("--dry-run", action="store_true", help="list the panels, and send nothing")
    arguments = parser.parse_args()
    built = workspace(arguments.entity or "", arguments.project)
    if arguments.dry_run:
        for section in built.sections:
            print(f"{section.name}: {len(section.panels)} panels")
        return
    require(is_logged_in(), "Not logged in to W&B. Run `wandb login`, or add --dry-run.")
    import wandb

    try:
        built.entity = arguments.entity or wandb.Api().default_entity
        print(built.save().url)
    except Exception as error:
        raise GroundingError(
            f"W&B did not take the workspace: {first_line(error)}\n"
            "Check --entity and --project, and that the project has a run."
        ) from None


if __name__ == "__main__":
    sys.exit(exit_status(main))
