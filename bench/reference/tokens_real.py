"""Lay out a folder for each tokenizer family and source format, from real checkpoints' files, and print its name.

    python bench/reference/tokens_real.py TEXTS.json OUT [--peer]

Where a family's own files are not used, the nearest ones are put in its layout, and the folder's name ends in
"-like". The Llama-like vocabulary is trained on a sample of the texts. With --peer, each folder also gets peer.json, the
tokenizer as AutoTokenizer sets it up, for timing the tokenizers library alone.
"""

import io
import json
import random
import sys
from pathlib import Path

import sentencepiece
from huggingface_hub import hf_hub_download
from sentencepiece import sentencepiece_model_pb2
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors
from tokens import Files, load, write_folder
from transformers.tokenization_utils_base import generate_merges

LLAMA3_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
LLAMA_TRAINING = {
    "model_type": "bpe",
    "byte_fallback": True,
    "split_digits": True,
    "normalization_rule_name": "identity",
    "remove_extra_whitespaces": False,
    "allow_whitespace_only_pieces": True,
}
CONFIG = "tokenizer_config.json"


def train_sentencepiece(texts: list[str], **options: object) -> bytes:
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_writer=model, hard_vocab_limit=False, num_threads=1, minloglevel=2, **options
    )
    return model.getvalue()


def as_deberta(model: Path) -> bytes:
    """Gives a SentencePiece model the first four pieces of DeBERTa-v3's."""
    proto = sentencepiece_model_pb2.ModelProto.FromString(model.read_bytes())
    for piece, text, kind in zip(proto.pieces, ("[PAD]", "[CLS]", "[SEP]", "[UNK]"), (3, 3, 3, 2), strict=False):
        piece.piece, piece.score, piece.type = text, 0, kind
    proto.trainer_spec.unk_id = 3
    return proto.SerializeToString()


def as_llama2(model: Path) -> Tokenizer:
    """Converts a SentencePiece BPE model to the form of Llama 2's tokenizer.json."""
    pieces = sentencepiece_model_pb2.ModelProto.FromString(model.read_bytes()).pieces
    vocab = {piece.piece: number for number, piece in enumerate(pieces)}
    tokenizer = Tokenizer(models.BPE(vocab, generate_merges(vocab), unk_token="<unk>", fuse_unk=True, byte_fallback=True))
    tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", "<s> $A <s>:1 $B:1", [("<s>", 1)])
    tokenizer.add_special_tokens(["<unk>", "<s>", "</s>"])
    return tokenizer


def as_llama3(byte_level: Path) -> Tokenizer:
    """Gives a byte-level tokenizer Llama 3's steps."""
    tokenizer = Tokenizer.from_file(str(byte_level))
    tokenizer.model.ignore_merges = True
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Split(Regex(LLAMA3_WORDS), "isolated"), pre_tokenizers.ByteLevel(False, use_regex=False)]
    )
    tokenizer.add_special_tokens([begin := "<|begin_of_text|>"])
    template = processors.TemplateProcessing(
        f"{begin} $A", f"{begin} $A {begin}:1 $B:1", [(begin, tokenizer.token_to_id(begin))]
    )
    tokenizer.post_processor = processors.Sequence([processors.ByteLevel(trim_offsets=False), template])
    return tokenizer


def saved(tokenizer: Tokenizer, name: str = "PreTrainedTokenizerFast") -> Files:
    return {"tokenizer.json": json.loads(tokenizer.to_str()), CONFIG: {"tokenizer_class": name}}


def hub(repo: str, *names: str) -> Files:
    return {name: Path(hf_hub_download(repo, name)) for name in ("config.json", CONFIG, *names)}


def layouts(texts: list[str], work: Path) -> dict[str, Files]:
    mbert, xlmr = "google-bert/bert-base-multilingual-cased", "FacebookAI/xlm-roberta-base"
    roberta, smol = "FacebookAI/roberta-base", "HuggingFaceTB/SmolLM2-135M-Instruct"
    new, fairseq = ("tokenizer.json", "special_tokens_map.json"), "sentencepiece.bpe.model"
    pieces = Path(hf_hub_download(xlmr, fairseq))
    (deberta := work / "spm.model").write_bytes(as_deberta(pieces))
    sample = random.Random(1).sample(texts, min(len(texts), 30_000))
    (llama := work / "tokenizer.model").write_bytes(train_sentencepiece(sample, vocab_size=32_000, **LLAMA_TRAINING))
    return {
        "mbert": hub(mbert, "tokenizer.json"),
        "muril-like": hub(mbert, "vocab.txt") | {CONFIG: {"do_lower_case": False, "strip_accents": False}},
        "minilm": hub("sentence-transformers/all-MiniLM-L6-v2", *new),
        "distilbert": hub("distilbert/distilbert-base-uncased-finetuned-sst-2-english", "vocab.txt"),
        "mpnet": hub("sentence-transformers/all-mpnet-base-v2", *new),
        "xlmr": hub(xlmr, "tokenizer.json"),
        "xlmr-older": hub(xlmr, fairseq),
        "multilingual-minilm": hub("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", *new),
        "deberta-v3-like": {"spm.model": deberta, "config.json": {"model_type": "deberta-v2"}},
        "mbart-like": {fairseq: pieces, "config.json": {"model_type": "mbart"}},
        "mbart50-like": {fairseq: pieces, CONFIG: {"tokenizer_class": "MBart50Tokenizer", "src_lang": "hi_IN"}},
        "roberta": hub(roberta, "tokenizer.json"),
        "bart-older": hub("facebook/bart-large-mnli", "vocab.json", "merges.txt"),
        "smollm2": hub(smol, *new),
        "llama3-like": saved(as_llama3(Path(hf_hub_download(smol, "tokenizer.json")))),
        "llama2-like": saved(as_llama2(llama), "LlamaTokenizer"),
        "llama2-older-like": {
            "tokenizer.model": llama,
            CONFIG: {"tokenizer_class": "LlamaTokenizer", "add_bos_token": True},
        },
    }


def main() -> None:
    texts, out = json.loads(Path(sys.argv[1]).read_bytes()), Path(sys.argv[2])
    out.mkdir(parents=True, exist_ok=True)
    for name, files in layouts(texts, out).items():
        write_folder(out / name, files)
        print(name)
        if "--peer" in sys.argv:
            load(out / name)[1].save(str(out / name / "peer.json"), pretty=False)


if __name__ == "__main__":
    main()
