"""Train the tiny checkpoints for ten steps in PyTorch, and write down what happened.

    python bench/reference/training.py internal/encoder/transformer/arch/testdata

Each line of training.jsonl is one run. A tensor is kept as its length and a few projections, on
directions that the Go test works out from the tensor's name in the same way.
"""

import hashlib
import json
import random
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from models import Json
from models_tiny import END, FIRST_WORD, LANGUAGE, START, VOCAB
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence
from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM, AutoModelForSequenceClassification, PreTrainedConfig

PROJECTIONS, LSTM_WIDTH, CLASSES = 2, 10, 3
UNKNOWN, UNASKED = -1, -100
RATES = [0.002, 0.004, 0.006, 0.005, 0.005, 0.004, 0.003, 0.003, 0.002, 0.001]


@dataclass
class Optimiser:
    kind: str = "adamw"
    beta1: float = 0.85
    beta2: float = 0.97
    # Some gradients are zero but for rounding, which a smaller epsilon would turn into whole steps.
    epsilon: float = 1e-3
    decay: float = 0.3
    clip: float = 4.0

    def build(self, weights: list[torch.Tensor]) -> torch.optim.Optimizer:
        groups = [
            {"params": [w for w in weights if w.dim() > 1], "weight_decay": self.decay},
            {"params": [w for w in weights if w.dim() == 1], "weight_decay": 0.0},
        ]
        if self.kind == "sgd":
            return torch.optim.SGD(groups, momentum=self.beta1)
        kind = torch.optim.AdamW if self.kind == "adamw" else torch.optim.Adam
        return kind(groups, betas=(self.beta1, self.beta2), eps=self.epsilon)


@dataclass
class Run:
    checkpoint: str
    # classifier, masked, lstm or bilstm
    head: str = "classifier"
    variant: str = ""
    optimiser: Optimiser = field(default_factory=Optimiser)
    sigmoid: bool = False
    # With the sigmoid loss, these weigh each output's yes.
    class_weights: list[float] = field(default_factory=lambda: [1.0] * CLASSES)
    # The embeddings and so many of BERT's layers are frozen.
    frozen: int = 0
    # The lengths of the texts of each batch, without their special tokens.
    words: list[list[int]] = field(default_factory=lambda: [[5, 40, 1], [12, 3]])


def runs() -> list[Run]:
    debertas = ["deberta-v3", "deberta-v2", "deberta-unbucketed"]
    classifiers = ["bert", "bert-masked", "distilbert", "roberta", "mpnet", *debertas, "deberta-absolute"]
    classifiers += ["bart", "bart-untied", "mbart", "llama", "llama-biased"]
    masked = ["bert-masked", "distilbert", "roberta", "xlm-roberta", "mpnet", "deberta-v3", "deberta-unbucketed"]
    small, weights = "bert-tagger", [0.5, 3.0, 1.25]
    return [
        *(Run(name) for name in classifiers),
        Run("xlm-roberta", sigmoid=True),
        *(Run(name, "masked") for name in masked),
        Run(small, "bilstm"),
        Run(small, "lstm"),
        Run(small, variant="adam", optimiser=Optimiser("adam", decay=0.05)),
        Run(small, variant="sgd", optimiser=Optimiser("sgd")),
        Run(small, variant="class-weights", class_weights=weights),
        Run(small, variant="sigmoid", sigmoid=True, class_weights=weights),
        Run(small, "masked", variant="accumulated", words=[[44] * 16, [2]]),
        Run("bert", variant="frozen", frozen=1),
    ]


def noise(name: str, like: torch.Tensor) -> torch.Tensor:
    """Give each value of a tensor some numbers from -1 to 1: a start, and one for each projection."""
    digests = [hashlib.sha256(f"{name} {i}".encode()).digest()[: 1 + PROJECTIONS] for i in range(like.numel())]
    return torch.tensor([list(digest) for digest in digests], dtype=torch.float64) / 127.5 - 1


def rounded(values: list[float]) -> list[float]:
    return [float(f"{value:.6g}") for value in values]


def sketch(name: str, values: torch.Tensor) -> list[float]:
    flat = values.detach().double().flatten()
    return rounded([flat.norm().item(), *(flat @ noise(name, values)[:, 1:]).tolist()])


class Hybrid(torch.nn.Module):
    """BERT under an LSTM, whose states are averaged."""

    def __init__(self, folder: Path, config: PreTrainedConfig, two_way: bool) -> None:
        super().__init__()
        self.bert = AutoModel.from_pretrained(folder, config=config, dtype=torch.float32, add_pooling_layer=False)
        self.lstm = torch.nn.LSTM(config.hidden_size, LSTM_WIDTH, batch_first=True, bidirectional=two_way)
        self.output = torch.nn.Linear(LSTM_WIDTH * (1 + two_way), CLASSES)

    def forward(self, **inputs: torch.Tensor) -> dict[str, torch.Tensor]:
        lengths = inputs["attention_mask"].sum(1)
        packed = pack_padded_sequence(self.bert(**inputs).last_hidden_state, lengths, batch_first=True, enforce_sorted=False)
        states, _ = pad_packed_sequence(self.lstm(packed)[0], batch_first=True)
        return {"logits": self.output(states.sum(1) / lengths[:, None])}


def named_weights(model: torch.nn.Module) -> dict[str, torch.nn.Parameter]:
    """A tied table has the body's name, even where the head comes first."""
    body = {weight: name for name, weight in model.named_parameters(remove_duplicate=False) if "word_embeddings" in name}
    return {body.get(weight, name): weight for name, weight in model.named_parameters()}


def load(run: Run, folder: Path, config: PreTrainedConfig) -> tuple[torch.nn.Module, list[str]]:
    """Also list the weights that the checkpoint lacks, which start from noise."""
    if run.head.endswith("lstm"):
        model = Hybrid(folder, config, two_way=run.head == "bilstm")
        missing = [name for name in model.state_dict() if not name.startswith("bert.")]
    else:
        kind = AutoModelForMaskedLM if run.head == "masked" else AutoModelForSequenceClassification
        model, loaded = kind.from_pretrained(folder, config=config, dtype=torch.float32, output_loading_info=True)
        missing = loaded["missing_keys"]
    fresh = {name: weight for name, weight in named_weights(model).items() if name in missing}
    for name, weight in fresh.items():
        weight.data.copy_(0.3 * noise(name, weight)[:, 0].view_as(weight))
    frozen = ("bert.embeddings.", *(f"bert.encoder.layer.{i}." for i in range(run.frozen))) if run.frozen else ()
    for name, weight in model.named_parameters():
        weight.requires_grad = not name.startswith(frozen)
    return model.train(), sorted(fresh)


def text_for(run: Run, config: PreTrainedConfig, words: int, ending: list[int]) -> Json:
    """No text holds padding, whose row PyTorch never trains. `truth` is by token, by output, or one class."""
    ids = [START, *random.choices(range(FIRST_WORD, VOCAB), k=words), *ending]
    second = len(ids) // 3 if getattr(config, "type_vocab_size", 0) > 1 else 0
    if run.head == "masked":
        truth = [random.randrange(VOCAB) if i == 1 or random.random() < 0.2 else UNASKED for i in range(len(ids))]
    elif run.sigmoid:
        truth = [UNKNOWN if (words + i) % 4 == 0 else random.randrange(2) for i in range(config.num_labels)]
    else:
        truth = [random.randrange(CLASSES)]
    return {"ids": ids, "types": [0] * (len(ids) - second) + [1] * second, "truth": truth}


def loss_of(run: Run, model: torch.nn.Module, config: PreTrainedConfig, texts: list[Json]) -> torch.Tensor:
    def padded(rows: list[list[int]], filler: int) -> torch.Tensor:
        return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=filler)

    inputs = {
        "input_ids": padded([text["ids"] for text in texts], config.pad_token_id),
        "attention_mask": padded([[1] * len(text["ids"]) for text in texts], 0),
    }
    if getattr(config, "type_vocab_size", 0) > 1:
        inputs["token_type_ids"] = padded([text["types"] for text in texts], 0)
    truth = padded([text["truth"] for text in texts], UNASKED)
    if run.head == "masked":
        return model(**inputs, labels=truth).loss
    logits = model(**inputs)["logits"]
    weights = torch.tensor(run.class_weights[: logits.shape[1]])
    if run.sigmoid:
        losses = functional.binary_cross_entropy_with_logits(logits, truth.float(), pos_weight=weights, reduction="none")
        return losses[truth != UNKNOWN].mean()
    return functional.cross_entropy(logits, truth[:, 0], weight=weights)


def train(run: Run, folder: Path) -> Json:
    config = AutoConfig.from_pretrained(folder, attn_implementation="eager")
    config.update({key: 0.0 for key in config.to_dict() if "dropout" in key})
    model, fresh = load(run, folder, config)
    ending = {"mbart": [END, LANGUAGE], "llama": []}.get(run.checkpoint, [END])
    batches = [[text_for(run, config, words, ending) for words in batch] for batch in run.words]
    weights = named_weights(model)
    before = {name: weight.detach().clone() for name, weight in weights.items()}
    optimiser = run.optimiser.build(list(weights.values()))
    steps, gradients = [], {}
    for step, rate in enumerate(RATES):
        optimiser.zero_grad()
        loss = loss_of(run, model, config, batches[step % len(batches)])
        loss.backward()
        gradients = gradients or {name: sketch(name, w.grad) for name, w in weights.items() if w.grad is not None}
        length = torch.nn.utils.clip_grad_norm_(weights.values(), run.optimiser.clip)
        for group in optimiser.param_groups:
            group["lr"] = rate
        optimiser.step()
        steps.append(rounded([rate, loss.item(), length.item()]))
    sketches = {name: [gradient, sketch(name, weights[name] - before[name])] for name, gradient in gradients.items()}
    return asdict(run) | {
        "frame": [START, *ending],
        "batches": batches,
        "fresh": fresh,
        "steps": steps,
        "sketches": sketches,
    }


def main() -> None:
    root = Path(sys.argv[1])
    with (root / "training.jsonl").open("w") as file:
        for run in runs():
            random.seed(1)
            print(json.dumps(train(run, root / run.checkpoint), separators=(",", ":")), file=file)


if __name__ == "__main__":
    main()
