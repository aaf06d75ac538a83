"""Hydra finds sweepers only in this namespace, and imports it in every program that uses Hydra.
So this file imports nothing of grounding until a sweep starts."""

from pathlib import Path

from hydra.core.plugins import Plugins
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


class GroundingSweeper(Sweeper):
    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self.hydra_context = hydra_context
        self.config = config
        self.launcher = Plugins.instance().instantiate_launcher(
            hydra_context=hydra_context, task_function=task_function, config=config
        )

    def sweep(self, arguments: list[str]) -> None:
        from grounding.cli.sweep import run_sweep

        context, config = self.hydra_context, self.config
        assert context is not None
        assert config is not None
        assert self.launcher is not None
        run_sweep(
            arguments,
            self.launcher,
            lambda job: context.config_loader.load_sweep_config(config, list(job)),
            Path(config.out).expanduser(),
        )
