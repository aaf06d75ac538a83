"""The geometry study as a plain notebook would do it: the same baselines, and no statistics.

`python -m benchmarks.geometry_notebook MODEL TABLE.json` prints the best R² of each baseline.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from transformers import AutoModel, AutoTokenizer

BATCH = 64


@torch.inference_mode()
def states(model: Any, tokenizer: Any, names: list[str], carriers: list[str]) -> tuple[Any, Any]:
    """Hidden states, (layers, names, width), and input embeddings, (names, width)."""
    hidden, embedded = [], []
    for carrier in carriers:
        first = carrier.index("{name}")
        for start in range(0, len(names), BATCH):
            some = names[start : start + BATCH]
            texts = [carrier.format(name=name) for name in some]
            batch = tokenizer(texts, padding=True, return_offsets_mapping=True, return_tensors="pt")
            offsets = batch.pop("offset_mapping")
            last = torch.tensor([first + len(name) for name in some])[:, None]
            inside = ((offsets[..., 0] < last) & (offsets[..., 1] > first)).float()
            weights = (inside / inside.sum(1, keepdim=True))[..., None]
            layers = model(**batch, output_hidden_states=True, use_cache=False).hidden_states
            hidden.append(torch.stack([(layer * weights).sum(1) for layer in layers]))
            embedded.append((model.get_input_embeddings()(batch["input_ids"]) * weights).sum(1))
    by_carrier = (len(carriers), len(names))
    return (
        torch.cat(hidden, dim=1).unflatten(1, by_carrier).mean(1).numpy(),
        torch.cat(embedded).unflatten(0, by_carrier).mean(0).numpy(),
    )


def measures(features: Any, points: Any, standardise: bool) -> tuple[float, float, float]:
    """One layer's R², Spearman's ρ and share of ten neighbours."""
    ridge = make_pipeline(StandardScaler(with_std=standardise), RidgeCV(np.logspace(-2, 7, 19)))
    predicted = cross_val_predict(ridge, features, points, cv=KFold(5))
    rows = scale(features) if standardise else features
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    found, true = 1 - rows @ rows.T, squareform(pdist(points))
    nearest = [np.argsort(distances, axis=1)[:, 1:11] for distances in (found, true)]
    shared = np.mean([len(set(a) & set(b)) / 10 for a, b in zip(*nearest, strict=True)])
    rho = spearmanr(squareform(found, checks=False), squareform(true)).statistic
    return r2_score(points, predicted), rho, float(shared)


def main(name: str, table: str) -> None:
    names, points, carriers = json.loads(Path(table).read_text("utf-8"))
    tokenizer = AutoTokenizer.from_pretrained(name)
    tokenizer.pad_token = tokenizer.eos_token
    model = AutoModel.from_pretrained(name).eval()
    layers, embeddings = states(model, tokenizer, names, carriers)
    untrained, _ = states(AutoModel.from_config(model.config).eval(), tokenizer, names, carriers)
    counts = CountVectorizer(analyzer="char_wb", ngram_range=(1, 4)).fit_transform(names).toarray()
    baselines = {
        "": layers,
        "_untrained": untrained,
        "_embeddings": [embeddings],
        "_spelling": [counts],
    }
    best = {
        f"probe_r2{baseline}": max(
            measures(x, np.array(points), baseline != "_spelling")[0] for x in found
        )
        for baseline, found in baselines.items()
    }
    print(json.dumps(best))


if __name__ == "__main__":
    main(*sys.argv[1:])
