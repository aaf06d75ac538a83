"""Logan and Sadler's spatial templates, as a data set."""

from grounding.runs.ids import hashed_as
from grounding.spaces.templates import RatedTemplates
from grounding.studies.thesis.datasets.base import Dataset


@hashed_as("grounding.datasets.templates.LoganSadler")
class LoganSadler(RatedTemplates, Dataset):
    """Ten relations, each rated at 48 places around a landmark."""
