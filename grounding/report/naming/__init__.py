"""What models, spaces and settings are called, and what their terms mean."""
