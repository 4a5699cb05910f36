"""What transformers' pipeline and sentence-transformers make of whole texts, for the tests of scoring and embedding.

python bench/reference/pipeline.py tiny internal/model/modeltest/testdata
python bench/reference/pipeline.py scores|vectors MODEL < comments.json

The first trains two tiny checkpoints on the words of internal/model/modeltest, and records their answers.
The others read a list of {"Text": ..., "Context": ...}. Long texts are cut, as those libraries cut them.
"""

import json
import random
import sys
from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer
from transformers import BertConfig, BertForSequenceClassification, BertTokenizer, pipeline

Comment = dict[str, str]

FILLERS = (
    "yaar bhai video song aaj kal movie scene bahut this that match team wala dekho abhi phir kya nahi accha sab".split()
)
MARKERS = {
    "clean": ["thanks", "lovely", "badhiya", "shukriya"],
    "insult": ["idiot", "moron", "gadha", "bewakoof"],
    "threat": ["stab", "strangle", "maarunga", "todunga"],
}
LONGEST = 16
COMMENTS = [
    {"Text": "thanks yaar, lovely video"},
    {"Text": "GADHA hai kya"},
    {"Text": "maarunga sab idiots"},
    {"Text": "aaj 😂 नमस्ते match"},
    {"Text": "kya scene", "Context": "idiot team"},
    {"Text": "idiot team", "Context": "kya scene"},
    {"Text": "phir song dekho", "Context": "bahut accha " * 20 + "stab"},
    {"Text": "movie song " * 20 + "moron"},
]


def scores(model: str, comments: list[Comment]) -> list[dict[str, float]]:
    classify = pipeline("text-classification", model=model, top_k=None, device="cpu")

    def answer(comment: Comment) -> list[dict]:
        if comment.get("Context"):
            return classify([{"text": comment["Text"], "text_pair": comment["Context"]}], truncation="only_second")[0]
        return classify([comment["Text"]], truncation=True)[0]

    return [{entry["label"]: entry["score"] for entry in answer(comment)} for comment in comments]


def vectors(model: str, comments: list[Comment]) -> list[list[float]]:
    return SentenceTransformer(model, device="cpu").encode([comment["Text"] for comment in comments]).tolist()


def made_up() -> tuple[str, str]:
    kind = random.choice(["clean", "clean", "insult", "threat"])
    words = random.choices([*FILLERS, "?"], k=random.randint(0, LONGEST - 3))
    if kind != "clean" or random.random() < 0.5:
        words.insert(random.randint(0, len(words)), random.choice(MARKERS[kind]))
    return " ".join(words), kind


def train(folder: Path, labels: list[str], class_of: dict[str, int]) -> None:
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "##s", *FILLERS, *sum(MARKERS.values(), [])]
    tokenizer = BertTokenizer(vocab={word: i for i, word in enumerate(words)}, model_max_length=LONGEST)
    tokenizer.save_pretrained(folder)
    sizes = {
        "hidden_size": 16,
        "intermediate_size": 32,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "initializer_range": 0.3,
    }
    config = BertConfig(vocab_size=len(words), max_position_embeddings=LONGEST, id2label=dict(enumerate(labels)), **sizes)
    model = BertForSequenceClassification(config)
    optimizer = torch.optim.AdamW(model.parameters(), lr=5e-3)
    for _ in range(500):
        texts, kinds = zip(*(made_up() for _ in range(32)), strict=True)
        logits = model(**tokenizer(list(texts), padding=True, return_tensors="pt")).logits
        targets = torch.tensor([class_of[kind] for kind in kinds])
        torch.nn.functional.cross_entropy(logits, targets, label_smoothing=0.05).backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)


def write(path: Path, value: list | dict) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(value, ensure_ascii=False) + "\n")


def tiny(out: Path) -> None:
    random.seed(0)
    torch.manual_seed(0)
    two, many = out / "two", out / "many"
    train(two, ["clean", "abusive"], {"clean": 0, "insult": 1, "threat": 1})
    train(many, ["threat", "clean", "insult"], {"threat": 0, "clean": 1, "insult": 2})
    answers = {"Comments": COMMENTS, "Two": scores(str(two), COMMENTS), "Many": scores(str(many), COMMENTS)}

    config = json.loads((many / "config.json").read_text())
    write(many / "config.json", config | {"problem_type": "multi_label_classification"})
    answers["Several"] = scores(str(many), COMMENTS)
    write(many / "config.json", config)

    modules = {"Transformer": "", "Pooling": "1_Pooling", "Normalize": "2_Normalize"}
    write(
        many / "modules.json",
        [{"name": name, "path": path, "type": f"sentence_transformers.models.{name}"} for name, path in modules.items()],
    )
    write(many / "1_Pooling" / "config.json", {"word_embedding_dimension": 16, "pooling_mode_mean_tokens": True})
    write(out / "answers.json", answers | {"Vectors": vectors(str(many), COMMENTS)})


if __name__ == "__main__":
    job, name = sys.argv[1:]
    if job == "tiny":
        tiny(Path(name))
    else:
        json.dump({"scores": scores, "vectors": vectors}[job](name, json.load(sys.stdin)), sys.stdout)
