"""The figures that are drawn from several runs."""
