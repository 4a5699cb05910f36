"""Write tiny models with the fastText command and gensim, and their own vectors, for internal/encoder/wordvec.

python bench/reference/vectors.py internal/encoder/wordvec/testdata
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from gensim.models import KeyedVectors

TEXTS = [
    "yeh chai bahut acchi hai aur garam bhi",
    "the tea is good and the train is late",
    "यह चाय बहुत अच्छी है और गरम भी",
    "இந்த தேநீர் மிகவும் நல்லது",
    "ഈ ചായ വളരെ നല്ലതാണ് 🙂",
    "a naïve café serves chai",
]
UNSEEN = ["chaiwala", "चायवाला", "தேநீர்க்கடை", "ചായക്കട", "അവന്\u200d", "🙂🙂", "x", "é", "trains"]
# The width is a cache line and a bit, so that both the kernels and the loop after them are used.
SHARED = "-dim 18 -minCount 1 -thread 1 -verbose 0 -epoch 20"
MODELS = {
    "skipgram": "skipgram -bucket 101 -t 1",
    "supervised": "supervised -bucket 230 -minn 1 -maxn 3 -wordNgrams 2",
    "whole-words": "supervised -bucket 20 -wordNgrams 2",
}


def fasttext(arguments: str, words: list[str] | None = None) -> bytes:
    lines = "".join(word + "\n" for word in words or [])
    return subprocess.run(["fasttext", *arguments.split()], input=lines.encode(), stdout=subprocess.PIPE, check=True).stdout


def main(out: Path, work: Path) -> None:
    out.mkdir(exist_ok=True)
    texts = work / "texts.txt"
    texts.write_text("".join(f"__label__{i % 2} {text}\n" for i, text in enumerate(TEXTS)), encoding="utf-8")
    words = [*dict.fromkeys(" ".join(TEXTS).split()), "</s>", *UNSEEN]
    for name, arguments in MODELS.items():
        fasttext(f"{arguments} {SHARED} -input {texts} -output {work / name}")
        (out / f"{name}.want").write_bytes(fasttext(f"print-word-vectors {work / name}.bin", words))
    fasttext(f"quantize -input {texts} -output {work / 'supervised'} -verbose 0 -dsub 18")
    KeyedVectors.load_word2vec_format(work / "skipgram.vec").save_word2vec_format(work / "gensim.bin", binary=True)
    for name in [*(f"{name}.bin" for name in MODELS), "skipgram.vec", "supervised.ftz", "gensim.bin"]:
        (out / name).write_bytes((work / name).read_bytes())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
