"""llama-cpp-python, as it is usually driven and as fast as it can be.

"prefix cache" is its own completion call, which reuses the start of the previous prompt.
"batched" drives the C interface by hand: many sequences share one prefix in each pass.
"""

import itertools
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import llama_cpp as api
import numpy as np
from common import read_task, report

task = read_task()
mode, precision, attention = task.setting.split(", ")
BATCHED, SEQUENCES, CELLS = mode == "batched", 96, 8192
llama = api.Llama(
    str(Path(task.weights) / f"{Path(task.model).name}-{precision}.gguf"),
    n_ctx=1024 if "gpt2" in task.model else 2048,
    n_threads=task.threads,
    n_threads_batch=task.threads,
    flash_attn=attention == "flash",
    verbose=False,
)


def encode(text: str) -> list[int]:
    return list(llama.tokenize(text.encode(), add_bos=False))


class Sequences:
    """Sequence 0 holds the prefix, and the others share its cells."""

    def __init__(self) -> None:
        settings = llama.context_params
        settings.n_ctx = settings.n_batch = CELLS
        settings.n_seq_max, settings.kv_unified = SEQUENCES + 2, True
        self.context = api.llama_init_from_model(llama.model, settings)
        self.memory = api.llama_get_memory(self.context)
        self.batch = api.llama_batch_init(CELLS, 0, 1)
        self.lengths = [0] * (SEQUENCES + 2)

    def fork(self, source: int, target: int) -> None:
        api.llama_memory_seq_rm(self.memory, target, -1, -1)
        api.llama_memory_seq_cp(self.memory, source, target, -1, -1)
        self.lengths[target] = self.lengths[source]

    def feed(self, tokens: dict[int, list[int]], every: bool = False) -> dict[int, list[int]]:
        """Returns, for each sequence, the rows of the batch that have logits."""
        batch, row, rows = self.batch, 0, {}
        for sequence, own in tokens.items():
            for index, token in enumerate(own):
                batch.token[row], batch.pos[row] = token, self.lengths[sequence] + index
                batch.n_seq_id[row], batch.seq_id[row][0] = 1, sequence
                batch.logits[row] = every or index == len(own) - 1
                row += 1
            self.lengths[sequence] += len(own)
            rows[sequence] = list(range(row - (len(own) if every else 1), row))
        batch.n_tokens = row
        if api.llama_decode(self.context, batch):
            raise RuntimeError("llama_decode failed")
        return rows

    def logits(self, row: int) -> Any:
        pointer = api.llama_get_logits_ith(self.context, row)
        return np.ctypeslib.as_array(pointer, (llama.n_vocab(),))

    def logprob(self, row: int, token: int) -> float:
        logits = self.logits(row)
        return float(logits[token] - logits.max() - np.log(np.exp(logits - logits.max()).sum()))


def generate_batched(pool: Sequences, tails: Sequence[list[int]], samples: int) -> list[str]:
    firsts = [1 + samples * i for i in range(len(tails))]
    for sequence in range(1, SEQUENCES + 1):
        pool.fork(0, sequence)
    rows = pool.feed(dict(zip(firsts, tails, strict=True)))
    for first, offset in itertools.product(firsts, range(1, samples)):
        pool.fork(first, first + offset)
        rows[first + offset] = rows[first]
    said = dict.fromkeys(rows, b"")
    for step in range(5):
        chosen = {s: api.llama_sampler_sample(sampler, pool.context, r[0]) for s, r in rows.items()}
        for sequence, token in chosen.items():
            said[sequence] += llama.detokenize([token])
        live = {
            s: [t] for s, t in chosen.items() if b"\n" not in said[s] and t != llama.token_eos()
        }
        if step == 4 or not live:
            break
        rows = pool.feed(live)
    return [said[first].decode(errors="replace") for first in firsts]


def rank(pool: Sequences, tail: list[int], endings: Sequence[list[int]], width: int) -> str:
    asked = SEQUENCES + 1
    pool.fork(0, asked)
    first = pool.logits(pool.feed({asked: tail})[asked][0])
    scores = [float(first[ending[0]]) for ending in endings]
    for start in range(0, len(endings), width):
        group = dict(enumerate(endings[start : start + width], 1))
        for sequence in group:
            pool.fork(asked, sequence)
        rows = pool.feed({sequence: ending[:-1] for sequence, ending in group.items()}, every=True)
        for sequence, ending in group.items():
            scores[start + sequence - 1] += sum(map(pool.logprob, rows[sequence], ending[1:]))
    return task.labels[int(np.argmax(scores))]


def complete(query: str, samples: int) -> str:
    options = {"temperature": float(samples > 1), "top_p": 0.85, "top_k": 0, "min_p": 0.0}
    replies = [
        llama.create_completion(encode(task.prefix + query), max_tokens=5, stop=["\n"], **options)
        for _ in range(samples)
    ]
    return str(replies[0]["choices"][0]["text"])


samples = 3 if task.decoding == "nucleus" else 1
sampler = api.llama_sampler_chain_init(api.llama_sampler_chain_default_params())
if samples > 1:
    api.llama_sampler_chain_add(sampler, api.llama_sampler_init_top_p(0.85, 1))
    api.llama_sampler_chain_add(sampler, api.llama_sampler_init_dist(0))
else:
    api.llama_sampler_chain_add(sampler, api.llama_sampler_init_greedy())
llama.eval(encode("warm up"))  # Reads the weights in, which is part of loading.
llama.reset()
# Its completion call cannot score a given text without keeping the logits of the whole prefix.
pool = Sequences() if BATCHED or task.decoding == "ranked" else None

start = time.perf_counter()
opening = task.queries[0].partition(":")[0] + ":"
shared = encode(task.prefix + opening)
if pool:
    pool.feed({0: shared})
    pool.logits(len(shared) - 1)
else:
    llama.eval(shared)
prefix_seconds = time.perf_counter() - start
tails = [encode(query.removeprefix(opening)) for query in task.queries]
if pool is None:
    answers = [complete(query, samples) for query in task.queries]
elif task.decoding == "ranked":
    endings = [encode(f" {label}\n") for label in task.labels]
    answers = [rank(pool, tail, endings, SEQUENCES if BATCHED else 1) for tail in tails]
else:
    # Each token attends over every used cell, so long tails go in smaller groups.
    width = min(SEQUENCES // samples, 1024 * len(tails) // sum(map(len, tails)))
    groups = (tails[i : i + width] for i in range(0, len(tails), width))
    answers = [answer for group in groups for answer in generate_batched(pool, group, samples)]
report(time.perf_counter() - start, answers, prefix_seconds)
