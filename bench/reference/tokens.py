"""Print what transformers' AutoTokenizer makes of some texts, for internal/text/tokenize/reference to compare with.

    python bench/reference/tokens.py TEXTS.json FOLDER...

For each folder there is a line of JSON about the tokenizer, and then one for each text. If a folder holds
with.json, its strings are passed to add_tokens first.
"""

import json
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from tokenizers import Tokenizer
from transformers import AutoTokenizer, PreTrainedTokenizerFast

ROLES = ("bos", "eos", "unk", "sep", "pad", "cls", "mask")
BATCH = 1000

# A file is a link to another, or a value to write as JSON.
Files = dict[str, Path | dict | list]


def write_folder(folder: Path, files: Files) -> None:
    folder.mkdir(parents=True)
    for name, content in files.items():
        if isinstance(content, Path):
            (folder / name).symlink_to(content.resolve())
        else:
            (folder / name).write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")


def load(folder: Path) -> tuple[PreTrainedTokenizerFast, Tokenizer]:
    auto = AutoTokenizer.from_pretrained(folder)
    if (added := folder / "with.json").exists():
        auto.add_tokens(json.loads(added.read_bytes()))
    backend = auto.backend_tokenizer
    backend.no_padding()
    backend.no_truncation()
    return auto, backend


def results(folder: Path, texts: list[str]) -> Iterator[str]:
    auto, backend = load(folder)
    single, pair = backend.encode(texts[0]), backend.encode(texts[0], texts[1])
    specials = [getattr(auto, f"{role}_token_id", None) for role in ROLES]
    about = {
        "size": max(backend.get_vocab().values()) + 1,
        "max_length": auto.model_max_length if auto.model_max_length < 1e9 else 0,
        "specials": [-1 if token is None else token for token in specials],
        "single": [single.ids, single.type_ids],
        "pair": [pair.ids, pair.type_ids],
    }
    yield json.dumps(about)
    for at in range(0, len(texts), BATCH):
        for encoding in backend.encode_batch(texts[at : at + BATCH], add_special_tokens=False):
            yield json.dumps({"ids": encoding.ids, "offsets": list(chain.from_iterable(encoding.offsets))})


def main() -> None:
    texts = json.loads(Path(sys.argv[1]).read_bytes())
    for folder in sys.argv[2:]:
        for line in results(Path(folder), texts):
            print(line)


if __name__ == "__main__":
    main()
