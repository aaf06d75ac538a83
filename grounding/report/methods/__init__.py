"""Methods paragraphs and their references."""
