"""One synthetic distribution over replies, as a local model and as a server on either endpoint.

A distribution gives the probability of each whole reply, which is a tuple of tokens.
"""

import math
import random
import re
from collections import defaultdict

import torch
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers
from transformers import AutoConfig, LlamaForCausalLM, PreTrainedTokenizerFast
from transformers.modeling_outputs import CausalLMOutputWithPast

END = "<end>"
TEMPLATE = (
    "{% for m in messages %}<{{ m.role }}>{{ m.content }}<end>{% endfor %}"
    "{% if add_generation_prompt %}<assistant>{% endif %}"
)


def following(replies, written):
    """The next token's probabilities, after any tokens that spell `written`."""
    found = defaultdict(float)
    for reply, probability in replies.items():
        for place, token in enumerate((*reply, END)):
            if "".join(reply[:place]) == written:
                found[token] += probability
    total = sum(found.values())
    return {token: p / total for token, p in found.items() if p} if total else {END: 1.0}


def tokenizer_of(tokens, template=TEMPLATE):
    """It takes the longest of these tokens that fits, and else one character."""
    own = sorted({*tokens, "\n", *map(chr, range(32, 127))} - {END}, key=lambda t: (-len(t), t))
    inner = Tokenizer(models.WordLevel({t: i for i, t in enumerate([END, "<unk>", *own])}, "<unk>"))
    inner.pre_tokenizer = pre_tokenizers.Split(Regex("|".join(map(re.escape, own))), "isolated")
    inner.decoder = decoders.Fuse()
    return PreTrainedTokenizerFast(
        tokenizer_object=inner, eos_token=END, unk_token="<unk>", chat_template=template
    )


def network_of(replies, tokenizer, cue):
    """A causal model that gives those replies after `cue`. Only the plain engine can serve it."""

    class ScriptedForCausalLM(LlamaForCausalLM):
        def forward(self, input_ids, **_):
            tokens = tokenizer.convert_ids_to_tokens(input_ids[0].tolist())
            logits = torch.full((1, 1, len(tokenizer)), -80.0)  # After the last token alone.
            for token, p in following(replies, "".join(tokens).rpartition(cue)[2]).items():
                logits[0, 0, tokenizer.convert_tokens_to_ids(token)] = math.log(p)
            return CausalLMOutputWithPast(logits=logits)

    shape = {"hidden_size": 4, "num_attention_heads": 1, "intermediate_size": 4}
    config = AutoConfig.for_model("llama", vocab_size=len(tokenizer), num_hidden_layers=1, **shape)
    config.eos_token_id = tokenizer.eos_token_id
    return ScriptedForCausalLM(config)


def completing_with(replies_to, spell=str):
    """What a mock server does with a body. `replies_to` takes the question, which ends in "?"."""

    def choice(body, index):
        is_chat = "messages" in body
        prompt = body["messages"][-1]["content"] if is_chat else body["prompt"]
        question, _, before = prompt.rpartition("?")
        count = body.get("top_logprobs", 0) if is_chat else body.get("logprobs", 0)
        rng, said, steps, finish = random.Random(f"{body['seed']} {index}"), "", [], "length"
        for _ in range(body.get("max_tokens") or body["max_completion_tokens"]):
            options = following(replies_to(question), before + said)
            (token,) = rng.choices(list(options), list(options.values()))
            likeliest = sorted(options, key=options.get, reverse=True)[:count]
            top = [{"token": spell(t), "logprob": math.log(options[t])} for t in likeliest]
            if token != END or not is_chat:  # As OpenAI's, a chat reply lists nothing at its end.
                logprob = math.log(options[token])
                steps.append({"token": spell(token), "logprob": logprob, "top_logprobs": top})
            if token == END:
                finish = "stop"
                break
            said += token
        text = {"message": {"content": said}} if is_chat else {"text": said}
        return text | {"finish_reason": finish, "logprobs": {"content": steps}}

    return lambda body: {"choices": [choice(body, index) for index in range(body.get("n", 1))]}
