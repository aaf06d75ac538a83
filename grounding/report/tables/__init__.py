"""Tables, from their cells to Markdown, LaTeX, CSV and the terminal."""
