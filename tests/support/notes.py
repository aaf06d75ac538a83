"""Notes by their codes, so that a test holds whatever their words are."""

from grounding.text.sentences import code_of


def noted(notes):
    """The figures of each note, and of each remark within one, by its code."""
    found = {}
    for note in filter(code_of, notes):
        found |= {note.code: note.figures} | noted(note.figures.get("remarks", ()))
    return found
