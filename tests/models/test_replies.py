"""Reading a chat model's reply."""

import pytest

from grounding.models.replies import find_answer, split_reasoning
from grounding.spaces.text import normalise

LABELS = [
    "red", "dark red", "robin's egg", "snake_case_name", "__init__", "init", "*nix", "a*", "c#",
    '"quoted"', "'tis", "answer: no", "- minus", "$5", "赤", "green (web)", "(1, -2)",
]  # fmt: skip
MARKED = [
    "{}", "**{}**", "**{}**.", "`{}`", '"{}"', "“{}”", "Answer: {}", "**Answer:** {}",
    "**Answer: {}**", "Final answer: `{}`", "```\n{}\n```", "```text\n{}\n```", "Answer:\n\n{}",
    "$\\boxed{{{}}}$", "Colour: {}", "RGB: 1 Colour: {}", "\n {}\nIt is **blue**.", "**{}",
]  # fmt: skip


@pytest.mark.parametrize("marked", MARKED)
def test_marks_come_off_and_a_labels_own_characters_stay(marked):
    for label in LABELS:
        found = find_answer(marked.format(label), LABELS, "RGB: 1 Colour:")
        assert normalise(found.text) == normalise(label), label


@pytest.mark.parametrize(
    ("reply", "text"),
    [("It is **dark red**, or *pink*.", "It is dark red, or pink."), ("***red***", "red"),
     ("- red", "red"), ("## _red_", "red"), ("Use `__init__` here", "Use __init__ here"),
     ("*nix systems", "*nix systems"), ("it's robin's", "it's robin's"), ("- 3, 4", "- 3, 4"),
     ("**dark", "dark"), ("**Answer:**", ""), ("```", ""), ("", "")],
)  # fmt: skip
def test_an_answer_that_is_no_label_loses_only_its_marks(reply, text):
    assert find_answer(reply, LABELS).text == text


def test_the_answers_place_in_the_reply_is_given():
    assert find_answer("Answer:\n**red**\nWhy?", LABELS) == ("red", 10, 15)


@pytest.mark.parametrize(
    ("reasoning", "answer"),
    [("", "red"), ("<think>blue?</think>", "\n\nred"), ("blue?\n</think>", "red"),
     ("\n<think>blue", None), ("<think>a</think><think>b", None), ("[THINK]a[/THINK]", "red"),
     ("<|channel|>analysis<|message|>a<|end|><|channel|>final<|message|>", "red")],
)  # fmt: skip
def test_reasoning_is_split_from_the_answer(reasoning, answer):
    assert split_reasoning(reasoning + (answer or "")) == (reasoning, answer)


def test_reasoning_that_the_prompt_opened_ends_at_its_closing_tag():
    assert split_reasoning("Okay</think>red").answer == "red"
