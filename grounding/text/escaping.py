"""Whatever text a user or a model wrote stays text in Markdown, LaTeX and a spreadsheet."""

import re

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # Braces keep these from being read as an argument of the line break before them.
    | {character: f"{{{character}}}" for character in "[]*`"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': "''",
        "–": "--",
        "−": "$-$",
        "±": r"$\pm$",
        "ρ": r"$\rho$",
        "β": r"$\beta$",
        "●": r"$\bullet$",
        "○": r"$\circ$",
        "×": r"$\times$",
        "“": "``",
        "”": "''",
        "†": r"\dag{}",
        "↵": r"$\hookleftarrow$",
        "\ufffd": "?",
    }
)


def escape_markdown(text: str) -> str:
    """Any text, as Markdown that shows it."""
    # An underscore inside a word is plain text, and most of our names have one.
    escaped = re.sub(r"[\\`*\[\]|~$!#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def escape_latex(text: str) -> str:
    """Any text, as LaTeX that prints it."""
    opened = re.sub(r'(?<![^ (])"(?=\w)', "\0", one_line(text))
    return opened.translate(_LATEX).replace("\0", "``")


def escape_formula(value: object) -> object:
    """A cell of a CSV file. A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(value, str) and re.match(r"[\t\r]|\s*[=+\-@]", value)
    return f"'{value}" if is_formula else value


def one_line(text: str) -> str:
    """The text with a visible sign for each line break and each unprintable character."""
    return "".join("↵" if c == "\n" else c if c.isprintable() else "\ufffd" for c in text)
