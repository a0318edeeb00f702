"""Train the encoder itself on the labels, where a frozen one is the limit."""

from __future__ import annotations

import copy
import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from aal.annotations.labels import TrainingLabels
from aal.features.sentence_model import SentenceModel
from aal.learners.predictor import Predictor
from aal.learners.training_sets import training_set
from aal.models.stacking import StackingClassifier
from aal.models.training_set import Rows
from aal.records import take
from aal.utils import checks
from aal.utils.progress import progress

if TYPE_CHECKING:
    from aal.learners.estimator import PoolEstimator

log = logging.getLogger(__name__)

FEWEST_HELD_OUT, MOST_HELD_OUT = 20, 1_000
SORTED_BATCHES = 4  # So many are cut from one sorted run of texts, since like lengths need little padding.


@dataclass(frozen=True)
class Finetuning:
    """Trains a copy of the encoder on most of the labels, and fits the student again on its vectors.

    The other labels judge the base models, since the encoder knows the rest by heart. They also decide which is kept.

    Args:
        epochs: How often it goes through the labels.
        max_steps: But it takes no more steps than this.
        batch_size: The texts in one step.
        learning_rate: AdamW's greatest step size.
        held_out: The share of the labels that the encoder is not trained on.
        precision: "32-true", "bf16-mixed" or "16-mixed".
    """

    epochs: int = 4
    max_steps: int = 2_000
    batch_size: int = 16
    learning_rate: float = 1e-4
    held_out: float = 0.15
    precision: str = "32-true"

    def __post_init__(self) -> None:
        for name in ("epochs", "max_steps", "batch_size"):
            checks.whole_number(f"model.finetuning.{name}", getattr(self, name))
        checks.positive("model.finetuning.learning_rate", self.learning_rate)
        checks.number("model.finetuning.held_out", self.held_out, 0.01, 0.5)

    def __call__(self, estimator: PoolEstimator, labels: TrainingLabels) -> Predictor | None:
        """Return None, and say why, unless it does better than the frozen encoder."""
        pool, count = estimator.pool, min(MOST_HELD_OUT, math.ceil(self.held_out * len(labels.targets)))
        if not (labels.encoded and pool.encoding and (frozen := pool.encoding.encoder())):
            log.warning("Nothing is fine-tuned, since there is no text encoder. That takes features=pretrained.")
            return None
        if count < FEWEST_HELD_OUT or len(labels.classes) < 2 - (labels.tag_sets is not None):
            least = math.floor((FEWEST_HELD_OUT - 1) / self.held_out) + 1
            log.info("Nothing is fine-tuned yet. That takes %d labels, of two classes or more.", least)
            return None
        items = np.random.default_rng(0).permutation(sorted(labels.targets))
        labels = replace(labels, targets={item: labels.targets[item] for item in items.tolist()})
        data = training_set(pool, labels, estimator.new_stack())
        taught = Rows({}, data.labels.targets[:-count], data.labels.weights[:-count])
        tuned = self._trained(frozen.model, frozen.read(take(pool.items, items[:-count])), taught, data.link)

        def judged_by_the_rest() -> StackingClassifier:
            (stack := estimator.new_stack()).held_out_labels = count
            return stack

        student, losses, found = replace(estimator.student, new_stack=judged_by_the_rest), [], []
        for own in (pool, pool.with_encoder(tuned)):
            found.append(type(estimator)(own, student, estimator.pace).predictor(labels))
            stack = found[-1].model
            assert isinstance(stack, StackingClassifier)
            rest = data.labels.targets[-count:], data.labels.weights[-count:]
            losses.append(float(data.link.loss(stack.held_out.labels, *rest)) / count)
        is_better = losses[1] < losses[0]
        log.info(
            "On %d held-out labels, the log loss is %.3f with the fine-tuned encoder and %.3f without, so it is %s.",
            *(count, losses[1], losses[0], "kept" if is_better else "not kept"),
        )
        return found[1] if is_better else None

    def _trained(self, frozen: SentenceModel, texts: list[str], labels: Rows, link: Any) -> SentenceModel:
        from aal.models.encoder_head import EncoderWithHead
        from aal.models.network import seeded, train

        network, device = copy.deepcopy(frozen.network), labels.targets.device
        steps = min(self.max_steps, self.epochs * math.ceil(len(texts) / self.batch_size))
        prompted, rng = frozen.prompted(texts), np.random.default_rng(0)

        def batches() -> Iterator[tuple[dict[str, Any], torch.Tensor, torch.Tensor]]:
            while True:
                order, size = rng.permutation(len(texts)).tolist(), SORTED_BATCHES * self.batch_size
                for start in range(0, len(order), size):
                    run = sorted(order[start : start + size], key=lambda it: len(prompted[it]))
                    for first in rng.permutation(range(0, len(run), self.batch_size)):
                        chosen = run[first : first + self.batch_size]
                        tokens = dict(network.preprocess([prompted[it] for it in chosen]))
                        yield tokens, labels.targets[chosen], labels.weights[chosen]

        with seeded(0), torch.enable_grad(), progress("Fine-tuning", steps, "steps") as advance:
            module = EncoderWithHead(network.train(), link, self.learning_rate, advance)
            module.fit_head(torch.from_numpy(frozen.encode(texts)).to(device), labels)
            train(module, batches(), steps, device, self.precision)
        network.zero_grad()
        return SentenceModel(
            network.to(device).eval(), frozen.prefix, frozen.max_tokens, self.precision, bool(frozen.quantised)
        )
