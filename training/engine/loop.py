"""The training loop."""

import math
from dataclasses import dataclass, field
from itertools import islice
from time import monotonic

import numpy as np
import torch
from torch import nn

from dialoguegraph.errors import Refused
from dialoguegraph.recipes import Settings
from training.engine.batches import Samples, endless_batches, epoch_batches
from training.engine.checkpoints import Position, Tensors, load_checkpoint, save_checkpoint
from training.engine.optimisers import Schedule, warm_then_linear
from training.engine.pace import Pace
from training.engine.run import Run

CHECKPOINT_SECONDS = 20
CHECKPOINT_SHARE = 0.03
TIMING_SECONDS = 4
TIMING_STEPS = 20
# What a timed step leaves out: the optimiser, validation and checkpoints.
OVERHEAD = 1.12
FEWEST_VALIDATION_BATCHES = 20


@dataclass
class Stage:
    """One optimisation. A recipe may run several, each of which resumes by itself."""

    name: str
    settings: Settings
    model: nn.Module
    optimiser: torch.optim.Optimizer
    train: Samples
    validation: Samples | None = None
    schedule: Schedule = warm_then_linear
    setback: float = 1
    """What the learning rate is multiplied by whenever a validation shows no progress."""
    measures: dict[str, float] = field(default_factory=dict)
    """Further figures to draw, which the loss function sets at each step."""


def fit(run: Run, stage: Stage) -> None:
    """Train a stage's model, which is on the run's device. Under early stopping it ends with its best weights."""
    Loop(run, stage).fit()


class Loop:
    def __init__(self, run: Run, stage: Stage) -> None:
        self.run, self.stage, self.settings = run, stage, stage.settings
        self.path = run.checkpoints / f"{stage.name}.safetensors"
        self.weights = {name: weight for name, weight in stage.model.named_parameters() if weight.requires_grad}
        self.peak_rates = [group["lr"] for group in stage.optimiser.param_groups]
        self.best: Tensors = {}
        self.next_save = monotonic() + CHECKPOINT_SECONDS
        # All gradients are views of one buffer, whose last place carries the loss. So processes exchange one tensor,
        # and one that got no sample, or used only part of the model, still takes part.
        sizes = [weight.numel() for weight in self.weights.values()]
        self.buffer = torch.zeros(sum(sizes) + 1, device=run.hardware.device)
        for weight, gradient in zip(self.weights.values(), self.buffer[:-1].split(sizes), strict=True):
            weight.grad = gradient.view_as(weight)

    def fit(self) -> None:
        settings, resuming = self.settings, self.path.exists()
        self.run.processes.wait_for_everyone()
        position = self.restore() if resuming else Position(self.count_steps())
        if not resuming:
            self.save(position)
        pace = Pace(self.run, self.stage.name, position.step, position.steps)
        interval = math.ceil(position.steps / settings.validations)
        batches = endless_batches(self.stage.train, settings.batch_tokens, settings.seed)
        batches = islice(batches, position.step * settings.accumulation, None)
        while position.step < position.steps:
            loss = self.take_step(position, list(islice(batches, settings.accumulation)))
            pace.reach(position.step, loss, self.stage.measures)
            if position.step % interval == 0 or position.step == position.steps:
                self.validate(position, interval)
                self.save(position)
            elif monotonic() > self.next_save:
                self.save(position)
        self.load(self.best)
        self.stage.model.eval().zero_grad()
        self.run.steps_taken[self.stage.name] = position.step
        # The next stage's first weights must not depend on whether this one was resumed.
        torch.manual_seed(settings.seed + 1)

    def count_steps(self) -> int:
        """The steps that the epochs need, or as many as a short trial says will fit in the time."""
        settings = self.settings
        if settings.steps:
            return settings.steps
        epoch = len(epoch_batches(self.stage.train, settings.batch_tokens, settings.seed))
        steps = math.ceil(settings.epochs * epoch / settings.accumulation)
        if not settings.minutes:
            return steps
        self.run.announce("Timing a few steps")
        batches = endless_batches(self.stage.train, settings.batch_tokens, settings.seed)
        self.backpropagate([next(batches)])
        started, timed, seconds = monotonic(), 0, 0.0
        while timed < min(steps, TIMING_STEPS) and seconds < TIMING_SECONDS:
            self.backpropagate(list(islice(batches, settings.accumulation)))
            # Every process must reach the same count, so they share their clocks.
            clocks = self.run.add_up(torch.tensor(monotonic() - started, device=self.buffer.device))
            timed, seconds = timed + 1, clocks.item() / self.run.processes.num_processes
        return max(1, min(steps, int(settings.minutes * 60 / (OVERHEAD * seconds / timed))))

    def backpropagate(self, batches: list[np.ndarray]) -> float:
        """Leave the gradient of the mean loss in the buffer. How samples are shared out does not change it."""
        samples = self.stage.train
        targets = sum(int(samples.targets[batch].sum()) for batch in batches)
        self.stage.model.train()
        self.buffer.zero_()
        for part in filter(len, map(self.run.share, batches)):
            with self.run.hardware.autocast():
                loss = samples.loss(part) / targets
            loss.backward()
            self.buffer[-1] += loss.detach()
        return self.run.add_up(self.buffer)[-1].item()

    def take_step(self, position: Position, batches: list[np.ndarray]) -> float:
        # Seeding each step anew leaves no random state to save.
        torch.manual_seed(int(np.random.SeedSequence([self.settings.seed, position.step]).generate_state(1)[0]))
        loss = self.backpropagate(batches)
        gradients = self.buffer[:-1]
        norm = gradients.dot(gradients).sqrt().item()
        self.require_finite(loss + norm, position.step + 1)
        if norm > 1:
            gradients.div_(norm)
        share = self.stage.schedule(position.step, position.steps) * self.stage.setback**position.setbacks
        for group, peak in zip(self.stage.optimiser.param_groups, self.peak_rates, strict=True):
            group["lr"] = peak * share
        self.stage.optimiser.step()
        position.step += 1
        return loss

    def require_finite(self, loss: float, step: int) -> None:
        if not math.isfinite(loss):
            raise Refused(
                f"The loss is not finite at step {step}. Train again with a learning_rate below "
                f"{self.settings.learning_rate:g}" + (", or with precision=fp32." if self.run.hardware.bf16 else ".")
            )

    @torch.no_grad()
    def validate(self, position: Position, interval: int) -> None:
        samples, settings, name = self.stage.validation, self.settings, self.stage.name
        if not samples:
            return
        batches = epoch_batches(samples, settings.batch_tokens, settings.seed)
        if settings.minutes:
            batches = batches[: max(FEWEST_VALIDATION_BATCHES, interval * settings.accumulation // 10)]
        self.stage.model.eval()
        total = torch.zeros((), device=self.buffer.device)
        for batch in self.run.share(batches):
            with self.run.hardware.autocast():
                total += samples.loss(batch)
        loss = self.run.add_up(total).item() / int(samples.targets[np.concatenate(batches)].sum())
        self.require_finite(loss, position.step)
        self.run.emit({"event": "validated", "stage": name, "step": position.step, "loss": loss})
        self.run.log(f"{name}: validation loss {loss:.4f} after step {position.step}")
        if settings.patience:
            self.keep_best(position, loss)

    def keep_best(self, position: Position, loss: float) -> None:
        if position.best_loss is None or loss < position.best_loss:
            position.best_loss, position.stale_validations = loss, 0
            self.best = {name: weight.to("cpu", copy=True) for name, weight in self.weights.items()}
            return
        position.stale_validations += 1
        position.setbacks += 1
        if position.stale_validations == self.settings.patience:
            position.steps = position.step
            self.run.emit({"event": "planned", "stage": self.stage.name, "step": position.step, "steps": position.step})
            self.run.log(f"{self.stage.name}: stopping early, and keeping the best weights")

    def save(self, position: Position) -> None:
        if not self.run.leads:
            return
        started = monotonic()
        state = self.stage.optimiser.state_dict()["state"]
        moments = {f"{number}/{name}": value for number, values in state.items() for name, value in values.items()}
        save_checkpoint(self.path, position, {"weights": dict(self.weights), "best": self.best, "optimiser": moments})
        # A large model is saved less often, so that saving takes only a small share of the time.
        self.next_save = monotonic() + max(CHECKPOINT_SECONDS, (monotonic() - started) / CHECKPOINT_SHARE)

    def restore(self) -> Position:
        position, groups = load_checkpoint(self.path)
        self.load(groups["weights"])
        self.best = groups.get("best", {})
        saved = self.stage.optimiser.state_dict()
        for key, value in groups.get("optimiser", {}).items():
            number, _, name = key.partition("/")
            saved["state"].setdefault(int(number), {})[name] = value
        self.stage.optimiser.load_state_dict(saved)
        return position

    @torch.no_grad()
    def load(self, weights: Tensors) -> None:
        for name, weight in weights.items():
            self.weights[name].copy_(weight)
