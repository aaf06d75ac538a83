"""A mock of today's servers, on loopback. It knows the plants, and has the quirks it is given."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PLANTS = ["moss", "tree fern", "reed", "pine", "oak", "elm", "ash", "yew"]
THOUGHT = ["<think>", "\n", "Is", " it", " moss", " or", " yew", "?", "</think>", "\n\n"]


def split(text):
    """The mock's tokens."""
    return re.findall(r" ?\w+| ?[^\w\s]+|\s", text)


def plant_in(prompt):
    return PLANTS[int(re.findall(r"\d+", prompt)[-1]) - 1]


class Server(ThreadingHTTPServer):
    says = "{}"  # Its reply, around the right name.
    thinks = None  # Where its reasoning goes: inline, untagged, field, tokens, hidden or total.
    limits = ("max_completion_tokens", "max_tokens")
    window = None
    logprob = -0.25

    def refuses(self, body):
        """The status and body of an error, if any."""

    def complete(self, body):
        turns = [m["content"] for m in body.get("messages", [])] or [body["prompt"]]
        limit = next((body[field] for field in self.limits if field in body), 10**6)
        thought = THOUGHT[self.thinks == "untagged" :] if self.thinks else []
        thought = thought[1:] if self.thinks == "untagged" else thought
        answer = split(self.says.format(plant_in(turns[-1])))
        is_cut = len(thought + answer) > limit
        thought, answer = thought[:limit], answer[: max(limit - len(thought), 0)]
        is_hidden = self.thinks in ("hidden", "total")
        steps = [(t, -0.5) for t in thought if not is_hidden] + [(t, self.logprob) for t in answer]
        text = "".join(thought * (self.thinks in ("inline", "untagged")) + answer)
        choice = {"finish_reason": "length" if is_cut else "stop"}
        if "messages" in body:
            choice["message"] = {"content": text or None}
            if self.thinks == "field":
                choice["message"]["reasoning"] = "".join(thought[1:8])
        else:
            choice["text"] = text
        if body.get("logprobs"):
            choice["logprobs"] = {"content": [{"token": t, "logprob": p} for t, p in steps]}
        count = body.get("n", 1)
        read = min(sum(len(split(turn)) + 3 for turn in turns), self.window or 10**6)
        written = count * len(thought + answer)
        usage = {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
        }
        if self.thinks == "hidden":
            usage["completion_tokens_details"] = {"reasoning_tokens": count * len(thought)}
        if self.thinks == "total":
            usage["completion_tokens"] = count * len(answer)
        return {"choices": [choice | {"index": i} for i in range(count)], "usage": usage}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append(body)
        self.server.keys.add(self.headers["Authorization"])
        status, reply = self.server.refuses(body) or (200, self.server.complete(body))
        data = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    """A server, whose `job` asks it for the plants."""
    rows = [f"{name},{size}" for size, name in enumerate(PLANTS, 1)]
    (folder / "plants.csv").write_text("\n".join(["name,size", *rows]))
    with Server(("127.0.0.1", 0), Handler) as server:
        server.seen, server.keys = [], set()
        server.address = f"http://127.0.0.1:{server.server_port}/v1"
        server.job = ["domain=table", "domain.path=plants.csv", "model.name=m"]
        server.job += [f"model.base_url={server.address}", "model.retries=0"]
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server
        finally:
            server.shutdown()
