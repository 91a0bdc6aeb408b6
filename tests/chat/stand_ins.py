"""Models whose answers can be foretold, behind the real socket and queue, and an outside endpoint on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from django.conf import settings

from crowd.hosting.home import Home
from crowd.models import TrainedModel
from dialoguegraph.chat import Candidate, Reply
from dialoguegraph.errors import Refused
from tests.jobs.samples import ACTS
from training.serving.batching import Batcher
from training.serving.server import listening
from training.serving.shelf import Shelf

KEY = "sk-a-secret-of-the-owner"


class Parrot:
    """It says the dialogue back, a word for a token. A line with "anyway" in it changes the topic."""

    acts, threshold = ACTS["acts"], 0.2

    def __init__(self, recipe, heard):
        self.recipe, self.heard = recipe, heard

    def answer(self, prompts):
        self.heard += prompts
        return [self.reply(prompt) for prompt in prompts]

    def reply(self, prompt):
        if prompt.act not in (None, *self.acts):
            raise Refused("This model has no such act.", field="act")
        words = " / ".join(prompt.turns).split(" ")
        said = words[: prompt.max_tokens]
        text, sizes = " ".join(said), (said != words, len(words), len(said))
        if self.recipe == "dagm":
            replies, act = {act: f"{act}: {prompt.turns[-1]}" for act in self.acts}, prompt.act or self.acts[0]
            shares = dict(zip(self.acts, [0.75, 0.25], strict=True))
            return Reply(replies[act], *sizes, act=act, act_probabilities=shares, act_replies=replies)
        score = self.score([], prompt.turns[-1]) if prompt.switch and prompt.turns[1:] else None
        candidates = [Candidate(text, 0.4), Candidate("<i>again</i> again", 0.6, "repeats itself")]
        return Reply(text, *sizes, score == 0.1, score, self.threshold, candidates)

    def score(self, context, utterance):
        return 0.1 if "anyway" in utterance else 0.5

    def probabilities(self, turns):
        return np.array([[0.9, 0.1] if turn.endswith("?") else [0.3, 0.7] for turn in turns])


def add_model(project, name, recipe="plato", **info):
    model = TrainedModel(project=project, name=name, recipe=recipe, info={**ACTS, "recipe": recipe, **info})
    model.path = f"{recipe}-{model.path[:8]}"
    model.save()
    return model


@contextmanager
def parrots():
    """Answer for every model of `add_model`. Yields the list of prompts that they hear."""
    heard, home = [], Home(settings.HOME)
    home.prepare()
    batcher = Batcher(Shelf(1, lambda folder: Parrot(folder.name.partition("-")[0], heard)))
    threading.Thread(target=batcher.run, daemon=True).start()
    with listening(home.model_socket, batcher):
        yield heard


class OutsideService(ThreadingHTTPServer):
    """It notes its `requests`, waits until `is_open`, and answers with `status` and `body`."""

    request_queue_size = 128
    status = 200
    body = json.dumps({"choices": [{"message": {"content": " Good day. "}, "finish_reason": "stop"}]})

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answering)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.is_open = [], threading.Event()
        self.is_open.set()


class Answering(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        self.server.is_open.wait()
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(self.server.body.encode())

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


@contextmanager
def outside_service():
    with OutsideService() as service:
        threading.Thread(target=service.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield service
        finally:
            service.is_open.set()
            service.shutdown()
