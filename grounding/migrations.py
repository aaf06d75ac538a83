"""What earlier versions stored, lifted to today's form as it is opened. No file is rewritten.

This is the only module that knows of old formats. Run folders and caches call it, and it may use
any layer.
"""

import logging
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, cast

from grounding.models.api.model import CHECKED, Api
from grounding.models.api.replies import PLACEHOLDER
from grounding.models.decoding import Weighted
from grounding.models.hub import Checkpoint, on_this_disk
from grounding.models.interface import READ_WHOLE, Answer, LanguageModel, Request
from grounding.models.local.causal import Causal
from grounding.models.local.chat import end_of_turn
from grounding.models.local.in_memory import InMemory
from grounding.models.local.tokens import start_tokens
from grounding.models.replies import opens_reasoning
from grounding.models.scales.answers import ScaleAnswers
from grounding.models.word_vectors import WordVectors
from grounding.runs.facts import Facts
from grounding.runs.findings import (
    CANNOT_TELL,
    NO,
    BaselineScore,
    Caveat,
    Check,
    Finding,
    Kind,
    Reply,
)
from grounding.runs.folder import Run
from grounding.runs.ids import shipped_class
from grounding.runs.options import Record
from grounding.runs.statistics import single
from grounding.text.sentences import say

log = logging.getLogger(__name__)

# Format 1 stored each class's id where today its path stands. The first start that fits counts.
_MOVES = {
    "datasets.own.Own": "studies.thesis.datasets.user_data.User",
    "datasets.": "studies.thesis.datasets.",
    "learning.": "studies.thesis.training.",
    "vision.": "studies.thesis.vision.",
    "mapping.domains.more_colours.": "spaces.colour.",
    "mapping.domains.": "spaces.",
    "mapping.transforms.": "spaces.transforms.",
    "mapping.study.Mapping": "studies.mapping.study.MappingStudy",
    "mapping.": "studies.mapping.",
    "models.api.": "models.api.model.",
    "studies.mapping.wording.": "instruments.wording.",
    "studies.describe.study.Describer": "studies.thesis.describe.inputs.Describer",
    "studies.metaphor.protocols.Random": "studies.thesis.metaphor.protocols.RandomPairs",
    **{f"models.{name}.": f"models.local.{name}." for name in ("causal", "in_memory", "masked")},
    **{
        f"studies.{name}.": f"studies.thesis.{name}."
        for name in ("attention", "bias", "compose", "describe", "metaphor", "pvectors")
    },
}
_DISTANCE_UNITS = {
    "colour": "RGB units",
    "xkcd": "RGB units",
    "cielab": "CIELAB units",
    "cities": "km",
    "months": "degrees",
    "pitch": "semitones",
}
# Format 1 kept these two figures in its notes alone.
_DATA_SIZE = re.compile(r"The data is ([\d,]+) (\w+) from")
_EXAMPLES_SHORT = re.compile(r"Prompts hold (\d+)(?: to (\d+))? examples, not (\d+)\.")

_NEGLIGIBLE = 0.01  # Of a query's probability.
_WRITES_TEXT = re.compile(r"(CausalLM|LMHeadModel|ConditionalGeneration)$")
_TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json", "vocab.json", "tokenizer.model")
_TAG = re.compile(r"<.+>|\[.+\]")

_EMBEDDER_READER = "sentence_bert_config.json"
# Version 0.1.0 ignored a sentence embedder's other settings, so it was right only with these.
_USUAL_OF_EMBEDDERS = {
    "default_prompt_name": None,
    "truncate_dim": None,
    "do_lower_case": False,
    "transformer_task": "feature-extraction",
    "modality_config": {"text": {"method": "forward", "method_output_name": "last_hidden_state"}},
    "use_residual": False,
    "module_input_name": "sentence_embedding",
    "tie_last_hidden_states": True,
}
_HARMLESS_TO_READER = {*_USUAL_OF_EMBEDDERS, "max_seq_length", "module_output_name"}


def lift_facts(run: Run, stored: Facts) -> Facts:
    """The `run.json` of format 1."""
    facts: Facts = {**stored, "settings": _with_todays_paths(stored["settings"])}
    facts.setdefault("finished", "")
    model, notes = facts["settings"].get("model") or {}, " ".join(facts.get("notes", ()))
    describe = getattr(shipped_class(model.get("_target_", "")), "description", None)
    if describe and "model_description" not in facts:
        facts["model_description"] = describe(model, facts["model_revision"])
    if "data" in facts["options"] and (size := _DATA_SIZE.search(notes)):
        facts["data_size"] = {"count": int(size[1].replace(",", "")), "units": size[2]}
    if short := _EXAMPLES_SHORT.search(notes):
        fewest, most, wanted = map(int, short.groups(short[1]))
        facts["examples_short"] = {"fewest": fewest, "most": most, "wanted": wanted}
    study = facts["options"].get("study")
    if study in ("ratings", "steering"):
        facts["methods_writer"] = f"stored/{study}"
    if study == "mapping":
        _lift_mapping(run, facts)
    return facts


def lift_findings(run: Run, records: Sequence[Record]) -> list[Finding]:
    """The findings of a run of format 1, each with its figures and its verdict."""
    study = run.titles["study"]
    if records:
        is_ours = study in ("geometry", "ratings", "steering")
        findings = [_lift_finding(record, is_ours) for record in records]
    else:
        findings = _from_metrics(run) if study == "geometry" else []
    if findings and (fault := _fault_in_run(run)):
        caveat = Caveat("stored.wrong_states", {"fault": fault}, "bars both")
        _warn_once(f"{run.path}: {say(caveat.code, fault=fault)}")
        return [finding.with_caveats(caveat) for finding in findings]
    return findings


def todays_path(stored: str) -> str:
    """Where the class is that format 1 stored under this `_target_`."""
    for former, current in _MOVES.items():
        if stored.startswith(f"grounding.{former}"):
            return stored.replace(former, current, 1)
    return stored


def reusable_answers(
    model: LanguageModel,
    request: Request,
    found: Mapping[str, Sequence[Answer]],
    provenance: Record,
) -> Mapping[str, Sequence[Answer]]:
    """The cached answers that still hold, by query, given what `load` said when they came."""
    if provenance.get(READ_WHOLE) or not isinstance(model, Api | Causal):
        return found
    if isinstance(model, Causal) and _may_be_refused(model):
        return {}  # Asking it again runs today's checks.

    def holds(query: str, answers: Sequence[Answer]) -> bool:
        if isinstance(request.decoding, Weighted) and not _was_weighed_rightly(request, answers):
            return False
        if isinstance(model, Api):
            return bool(provenance.get(CHECKED)) or _holds_unchecked(model, answers)
        return not (_had_two_starts(model, request, query) or _had_no_end(model, request, answers))

    kept = {query: answers for query, answers in found.items() if holds(query, answers)}
    if len(kept) < len(found):
        _warn_once(say("stored.cache.misread", model=model.title))
    return kept


def _may_be_refused(model: Causal) -> bool:
    """From its files, since a cached run must not import transformers."""
    if isinstance(model, InMemory):
        config, has_tokenizer = model.saved_config, True
    else:
        config, files = model.saved_config, model.checkpoint.of_tokenizer
        has_tokenizer = not files.is_local or any(map(files.find, _TOKENIZER_FILES))
    kinds = config.get("architectures") or ()
    has_another_head = not all(_WRITES_TEXT.search(kind) for kind in kinds)
    reads_both_ways = "bert" in config.get("model_type", "") and not config.get("is_decoder")
    is_rounded_by_pass = (config.get("quantization_config") or {}).get("load_in_8bit")
    return bool(has_another_head or reads_both_ways or is_rounded_by_pass or not has_tokenizer)


def _was_weighed_rightly(request: Request, answers: Sequence[Answer]) -> bool:
    """One spelling of each answer was read, and not its end. That can be seen to be enough if the
    answers left no probability for another spelling, and none of them may have been a longer one.
    """
    scale = ScaleAnswers(request.labels)
    readings = max(len(answers) // len(request.labels), 1)  # One for each edit.
    shares = [(answer.text, math.exp(answer.logprob or 0.0) / readings) for answer in answers]
    doubtful = sum(share for text, share in shares if scale.longer_than(text))
    total = sum(share for _, share in shares)
    # A chat server's answer went by its first token, so "Neutral" could count as "negative".
    is_by_start = request.form == "chat" and not request.suffix
    may_be_another_word = is_by_start and any(len(label) > 1 for label in request.labels)
    return 1 - _NEGLIGIBLE < total < 1.001 and doubtful < _NEGLIGIBLE and not may_be_another_word


def _had_two_starts(model: Causal, request: Request, query: str) -> bool:
    """A text that opened with the start token was given another."""
    text = (request.prefix + query).lstrip(" ")
    if model.chat or request.decoding is None or not text.startswith(("<", "[")):
        return False
    start = start_tokens(model.tokenizer)
    return bool(start) and text.startswith(str(model.tokenizer.decode(list(start))))


def _had_no_end(model: Causal, request: Request, answers: Sequence[Answer]) -> bool:
    """Where a chat template writes nothing after a reply, the next turn's tag did not end one."""
    if not model.chat or request.decoding is None or isinstance(request.decoding, Weighted):
        return False
    if request.operation == "score":
        return any(answer.raw.endswith(answer.text) for answer in answers)
    with_tags = [answer.text for answer in answers if _TAG.search(answer.text)]
    return any(end_of_turn(model.tokenizer) in text for text in with_tags)


def _holds_unchecked(model: Api, answers: Sequence[Answer]) -> bool:
    # An unchecked chat answer may hold marks, or the reasoning's log-probability.
    if model.endpoint == "chat" or any(
        opens_reasoning(answer.raw) or (answer.logprob or 0) <= PLACEHOLDER for answer in answers
    ):
        return False
    _warn_once(say("stored.cache.unchecked", model=model.title, address=model.address))
    return True


def outdated_states(
    model: LanguageModel,
    names: Sequence[str],
    facts: Record,
    carriers: Sequence[str],
    revision: str | None = None,
) -> dict[str, str]:
    """The names whose states an earlier version may have got wrong, each with the fault.

    `facts` are what `load_for_states` said then. A stored run also gives its `revision`.
    """
    if _may_have_lacked_a_start(model, facts, carriers, revision):
        return dict.fromkeys(names, say("stored.faults.experts"))
    if facts.get("states_checked"):
        return {}
    fault = ""
    if isinstance(model, WordVectors):
        # In a binary file, a key with a space could also displace the entry of a single word.
        is_binary = ".bin" in Path(model.path).suffixes
        names, fault = [name for name in names if is_binary or not name.isalnum()], "vector_keys"
    elif isinstance(model, InMemory):
        fault = _fault_of_network(model.architecture.to_dict())
    elif isinstance(model, Causal):
        files = on_this_disk(model.name, revision) if revision else model.checkpoint
        fault = _fault_of_files(files, facts) if files else _fault_by_name(model.name, facts)
    return dict.fromkeys(names, say(f"stored.faults.{fault}")) if fault else {}


def _may_have_lacked_a_start(
    model: LanguageModel, facts: Record, carriers: Sequence[str], revision: str | None
) -> bool:
    """Experts' rounding could pass for reading both ways, and a first name then got no start."""
    if facts.get("direction_checked") or not isinstance(model, Causal):
        return False
    if not any(carrier.startswith("{") for carrier in carriers):
        return False
    files = on_this_disk(model.name, revision) if revision else None
    config = files.read("config.json") if files else {} if revision else model.saved_config
    return any("expert" in key and config[key] for key in config)


def warn_of_outdated_states(model: LanguageModel, fault: str) -> None:
    """Say that they are being computed again."""
    _warn_once(say("stored.cache.states", model=model.title, fault=fault))


def _with_todays_paths(node: Record) -> Record:
    lifted = {k: _with_todays_paths(v) if isinstance(v, dict) else v for k, v in node.items()}
    return lifted | {"_target_": todays_path(node["_target_"])} if "_target_" in node else lifted


def _lift_mapping(run: Run, facts: Facts) -> None:
    facts["outdated"] = []
    if "pair_baselines" not in facts:
        facts["pair_baselines"] = {}
        facts["outdated"].append("stored.no_pair_accuracy")
    if not facts["axes"]:
        return
    domain = facts["options"]["domain"]
    facts["distance_unit"] = facts.get("distance_unit") or _DISTANCE_UNITS.get(domain, "")
    if "distance_penalty" not in facts:  # It is the distance of any answer that is no label.
        no_label = (i["scores"] for i in run.items if i["scores"].get("distance_in_domain") is None)
        if penalty := next((scores.get("distance") for scores in no_label), None):
            facts["distance_penalty"] = penalty
    if "placing" not in facts and domain != "colour" and not _has_plain_names(run, facts):
        facts["outdated"].append("stored.whole_words")


def _has_plain_names(run: Run, facts: Facts) -> bool:
    """Whether controls that saw no separators, inflections or synonyms missed nothing."""
    from grounding.studies.mapping.leakage import are_plain  # Late: few runs need it.

    entries = [*run.items, *(shot for prompt in run.prompts for shot in prompt["shots"])]
    named = {(tuple(each["point"]), each.get("gold") or each["label"]) for each in entries}
    return len(named) == len(dict(named)) and are_plain(tuple(facts["concepts"]))


@dataclass(frozen=True)
class _SettledCheck(Check):
    """A check of which format 1 kept the reply under one margin, and no interval."""

    settled: Reply = CANNOT_TELL
    margin: float = 0.0

    def reply(self, margin: float) -> Reply:
        return CANNOT_TELL if self.settled == NO and margin < self.margin else self.settled


@dataclass(frozen=True)
class _OtherMargins(Caveat):
    """Format 1 kept a doubt only if it was in the way, so no other margin can earn a no."""

    def hidden_from(self, check: Check) -> float:
        return math.inf

    def bars_no(self, check: Check, margin: float) -> bool:
        stored: float = self.figures["margin"]
        is_unearned = margin < stored if self.figures["reply"] == NO else margin > stored
        return check.is_needed and is_unearned


def _lift_finding(record: Record, is_ours: bool) -> Finding:
    same = (
        "question", "measure", "score", "axis", "setting", "chance", "chance_name", "p", "ceiling",
        "margin", "units", "is_main",
    )  # fmt: skip
    said: list[tuple[str, Kind]] = [(record["obstacle"], "bars both"), (record["doubt"], "bars no")]
    said += [(remark, "remark") for remark in record["remarks"]]
    caveats = [Caveat("stored.sentence", {"text": text}, kind) for text, kind in said if text]
    if record["paired_score"]:  # Its influences are the first wording's, and fit no score here.
        caveats.append(Caveat("stored.second_wording", kind="on yes"))
    if is_ours and record["is_main"]:
        figures = {key: record[key] for key in ("margin", "reply")}
        caveats.append(_OtherMargins("stored.another_margin", figures, "bars no"))
    settled = [
        _SettledCheck(
            claim,
            single(None, 0),
            0.0,
            record["p_of_conditions"],
            is_follow_up=False,
            settled=reply,
            margin=record["margin"],
        )
        for claim, reply in record["conditions"].items()
    ]
    is_ablated = record["caveat"] == "no untrained rung"
    return Finding(
        **{key: record[key] for key in same},
        baselines=[BaselineScore(**each) for each in record["baselines"]],
        other_checks=settled,
        caveats=caveats,
        qualifier=say("geometry.without_untrained") if is_ablated else record["caveat"],
        influences={} if record["paired_score"] else record["parts"],
        template="stored.finding",
        details={key: record[key] for key in ("margin", "reply", "headline", "text")},
    )


def _from_metrics(run: Run) -> list[Finding]:
    """Version 0.1.0 stored no findings."""
    from grounding.studies.geometry.checks import (  # Late: few runs need it.
        finding_on,
        with_verdict,
    )
    from grounding.studies.geometry.method import MEASURES

    findings = [finding_on(key, run.metrics) for key in MEASURES if key in run.metrics]
    return with_verdict(findings, run.metrics.get("probe_r2_added"))


def _fault_in_run(run: Run) -> str:
    facts, settings = run.facts, dict(run.facts["settings"].get("model") or {})
    if facts.get("engine") not in ("states", "vectors") or facts.get("direction_checked"):
        return ""
    try:
        model = shipped_class(settings.pop("_target_"))(**settings)
    except TypeError:  # A user's own class, or a model that was given in memory.
        return ""
    names = [item.get("name", "") for item in run.items]
    carriers = facts["settings"].get("carriers") or ()
    faults = outdated_states(model, names, cast(Record, facts), carriers, facts["model_revision"])
    return min(faults.values(), default="")


def _fault_of_network(config: Mapping[str, Any]) -> str:
    """Sentences shared a pass, in which some models apply their window by row."""
    has_window = any(key.endswith("window_size") and config[key] for key in config)
    return "across_sentences" if has_window else ""


def _fault_of_files(files: Checkpoint, facts: Record) -> str:
    config, usual = files.read("config.json"), _USUAL_OF_EMBEDDERS
    if not files.modules:
        return _fault_of_network(config)
    if facts.get("reads_carriers", True):
        return "plain_encoder"
    reader = files.read(_EMBEDDER_READER)
    others = [Path(module["path"], "config.json").as_posix() for module in files.modules]
    settings = [reader, *map(files.read, [*others, "config_sentence_transformers.json"])]
    is_usual = all(each.get(key, usual[key]) == usual[key] for each in settings for key in usual)
    if reader and reader.keys() <= _HARMLESS_TO_READER and is_usual:
        return _fault_of_network(config)
    return "embedder_settings"


def _fault_by_name(name: str, facts: Record) -> str:
    """For a checkpoint whose files are gone."""
    if not facts.get("reads_carriers", True):
        return "common_settings"
    return "across_sentences" if re.search(r"gpt.?neo(?!x)", name, re.IGNORECASE) else ""


@cache
def _warn_once(message: str) -> None:
    log.warning(message)
