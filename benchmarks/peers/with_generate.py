"""transformers by itself: `generate` for each query, as is usual or from a cached prefix."""

import copy
import time
from typing import Any

import torch
from common import read_task, report
from transformers import AutoModelForCausalLM, AutoTokenizer

task = read_task()
torch.set_num_threads(task.threads)
tokenizer: Any = AutoTokenizer.from_pretrained(task.model)
model: Any = AutoModelForCausalLM.from_pretrained(task.model, dtype=torch.float32)
texts = tokenizer.batch_decode([[token] for token in range(len(tokenizer))])
stops = [token for token, text in enumerate(texts) if "\n" in text] + [tokenizer.eos_token_id]


def encode(text: str) -> torch.Tensor:
    return torch.tensor([tokenizer.encode(text)])


def resume(rows: int) -> dict[str, Any]:
    if prefilled is None:
        return {}
    cache = copy.deepcopy(prefilled)
    cache.batch_repeat_interleave(rows)
    return {"cache": cache}


def generate(query: str) -> str:
    rows = 3 if task.decoding == "nucleus" else 1
    sampling = {"do_sample": True, "top_p": 0.85, "top_k": 0} if rows > 1 else {"do_sample": False}
    tokens = encode(task.prefix + query).expand(rows, -1)
    output = model.generate(
        tokens,
        attention_mask=torch.ones_like(tokens),
        max_new_tokens=5,
        eos_token_id=stops,
        pad_token_id=stops[-1],
        **sampling,
        **resume(rows),
    )
    return str(tokenizer.decode(output[0, tokens.shape[1] :]))


def score(query: str, label: str) -> float:
    tokens, ending = encode(task.prefix + query), encode(f" {label}\n")
    whole = torch.cat([tokens, ending[:, :-1]], dim=1)
    done = 0 if prefilled is None else prefilled.get_seq_length()
    logits = model(whole[:, done:], logits_to_keep=ending.shape[1], **resume(1)).logits
    return float(logits.log_softmax(-1).gather(2, ending[..., None]).sum())


with torch.inference_mode():
    model(encode("warm up"))
    start = time.perf_counter()
    prefilled = None
    if task.setting == "cached prefix":
        # Without its last token, which could merge with the query.
        prefilled = model(encode(task.prefix)[:, :-1], logits_to_keep=1).cache
    prefix_seconds = time.perf_counter() - start
    if task.decoding == "ranked":
        answers = [max(task.labels, key=lambda label: score(q, label)) for q in task.queries]
    else:
        answers = [generate(query) for query in task.queries]
    report(time.perf_counter() - start, answers, prefix_seconds)
