"""The edge at which Hydra's configs become plain objects, and errors become messages."""
