"""lm-evaluation-harness, through the model class that its tasks call."""

import time

import torch
from common import read_task, report
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM

task = read_task()
torch.set_num_threads(task.threads)
batch_size = int(task.setting.removeprefix("batch "))
model = HFLM(task.model, device="cpu", dtype="float32", batch_size=batch_size)
model.loglikelihood([Instance("loglikelihood", {}, ("warm", " up"), 0)])

start = time.perf_counter()
if task.decoding == "ranked":
    answers = []
    for query in task.queries:
        pairs = [(task.prefix + query, f" {label}\n") for label in task.labels]
        scores = model.loglikelihood([Instance("loglikelihood", {}, pair, 0) for pair in pairs])
        answers.append(max(zip(scores, task.labels, strict=True))[1])
else:
    samples = 3 if task.decoding == "nucleus" else 1
    options = {"until": ["\n"], "max_gen_toks": 5, "do_sample": samples > 1}
    options |= {"temperature": 1.0, "top_p": 0.85, "top_k": 0} if samples > 1 else {}
    requests = [
        Instance("generate_until", {}, (task.prefix + query, options), 0)
        for query in task.queries
        for _ in range(samples)
    ]
    answers = model.generate_until(requests)[::samples]
report(time.perf_counter() - start, answers)
