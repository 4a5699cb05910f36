"""Quality, time and size of every recipe on word or sentence vectors, and a BiLSTM's memory on a million rows."""

from corpus import read_set, write_varied
from finetuning import show, train
from plan import Plan
from process import run

EMBEDDINGS = ["word2vec", "glove", "fasttext", "use", "elmo"]
RECIPES = {
    "trilingual-hate": [
        "word2vec-logreg",
        *(f"{name}-{classifier}" for classifier in ("gbdt", "lstm") for name in EMBEDDINGS),
        *(f"{name}-bilstm" for name in EMBEDDINGS[:3]),
        *["bilstm", "small-transformer", "minilm-logreg", "minilm-gbdt"],
    ],
    "sarc": ["bilstm", "bilstm-dual", "small-transformer"],
}


def report(plan: Plan) -> None:
    for name, recipes in RECIPES.items():
        data = plan.data / "bench" / name
        runs = [([f"`{r}`"], train(plan, data, r, [])) for r in recipes if plan.wants(f"baselines/{name}/{r}")]
        show(name, ["recipe"], runs, ["accuracy", "macro_f1", "auc"])
    if plan.wants("baselines/million"):
        rows = write_varied(plan.work / "train-million.csv", [read_set(plan.data, "trilingual-hate").train], 1_000_000)
        # Most of the memory is the vocabulary's, all of which only a whole epoch meets. A narrow network gets there sooner.
        for settings in (["train.max_time=2m"], ["train.epochs=1", "neural.hidden=16", "train.batch=256"]):
            flags = ["--recipe=bilstm", *(f"--set={setting}" for setting in settings), "--out", plan.work / "model"]
            peak = run([plan.work / "tameez", "train", rows.path, *flags]).megabytes
            print(
                f"With {', '.join(settings)}, `bilstm` takes {peak:,.0f} MB on a million rows made from trilingual-hate.\n"
            )
