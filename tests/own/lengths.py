"""A study of a user's own, as docs/reference/python.md describes it."""

from grounding.api import DataStudy, Findings, Measures, mean_of


class Lengths(DataStudy):
    def load(self):
        return self.data.descriptions()

    def investigate(self, content, lab):
        items = [{"id": str(n), "words": len(words)} for n, words in enumerate(content)]
        length = mean_of([item["words"] for item in items], units=range(len(items)))
        table = Measures("Length", "Unit")
        table.add("words", "Mean", length)
        return Findings(items, {"length": length}, [table])
