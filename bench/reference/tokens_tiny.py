"""Write the tiny tokenizers that the tests of internal/text/tokenize load, and AutoTokenizer's results for them.

    python bench/reference/tokens_tiny.py internal/text/tokenize/testdata

The vocabularies are trained on that folder's texts.json. Each line of checkpoints.jsonl is a checkpoint,
whose files are given as JSON or as the name of a file in vocab/.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

from tokenizers import AddedToken, Regex, Tokenizer, models, processors, trainers
from tokenizers import normalizers as norm
from tokenizers import pre_tokenizers as pre
from tokens import Files, load, results, write_folder
from tokens_real import CONFIG, LLAMA3_WORDS, LLAMA_TRAINING, as_deberta, as_llama2, as_llama3, train_sentencepiece

BERT = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
FAIRSEQ = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
WITH = {"with.json": ["<URL>", "<ta>", "the", "<URL>", "two words", "<mask>", "Café", ""]}

# A character map with each kind of rule: dropping, shrinking, growing, and keys of several characters.
RULES = {
    **dict.fromkeys("\x01\x7f\x1b", ""),
    **dict.fromkeys("\t\n\r\u00a0\u200c\u200d\u3000▁", " "),
    **{"ﬁ": "fi", "²": "2", "ª": "a", "½": "1⁄2", "…": "...", "™": "TM", "＜": "<", "＞": ">", "\u095b": "ज\u093c"},
    **{"e\u0301": "é", "a\u0323": "\u1ea1", "न\u093c": "\u0929"},
}


def train(texts: list[str], vocab: Path, work: Path) -> None:
    pieces = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    pieces.normalizer, pieces.pre_tokenizer = norm.BertNormalizer(lowercase=False), pre.BertPreTokenizer()
    trainer = trainers.WordPieceTrainer(vocab_size=520, limit_alphabet=190, special_tokens=BERT, show_progress=False)
    pieces.train_from_iterator(texts, trainer)
    pieces.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    pieces.model.save(str(vocab))
    pieces.save(str(vocab / "wordpiece.json"), pretty=False)

    # Some bytes are left out of the alphabet, as in SmolLM2.
    level = Tokenizer(models.BPE())
    level.pre_tokenizer = pre.ByteLevel(add_prefix_space=False, use_regex=False)
    trainer = trainers.BpeTrainer(
        vocab_size=450, limit_alphabet=150, special_tokens=FAIRSEQ, max_token_length=8, show_progress=False
    )
    level.train_from_iterator(texts, trainer)
    level.model.save(str(vocab))
    level.save(str(vocab / "bytes.json"), pretty=False)
    as_llama3(vocab / "bytes.json").save(str(vocab / "llama3.json"), pretty=False)

    def points(text: str) -> str:
        return " ".join(f"{ord(c):X}" for c in text)

    Path(rules := work / "rules.tsv").write_text("".join(f"{points(old)}\t{points(new)}\n" for old, new in RULES.items()))
    model = train_sentencepiece(texts, vocab_size=330, character_coverage=0.98, normalization_rule_tsv=str(rules))
    (vocab / "unigram.model").write_bytes(model)
    (vocab / "deberta.model").write_bytes(as_deberta(vocab / "unigram.model"))
    model = train_sentencepiece(
        texts, vocab_size=600, character_coverage=0.98, user_defined_symbols=["<ta>"], **LLAMA_TRAINING
    )
    (vocab / "bpe.model").write_bytes(model)
    as_llama2(vocab / "bpe.model").save(str(vocab / "llama2.json"), pretty=False)
    for name, files in {
        "xlmr": {"sentencepiece.bpe.model": vocab / "unigram.model"} | of_type("xlm-roberta"),
        "mbart50": {"sentencepiece.bpe.model": vocab / "unigram.model"} | of_class("MBart50Tokenizer"),
        "deberta": {"spm.model": vocab / "deberta.model"} | of_type("deberta-v2"),
    }.items():
        write_folder(work / "converted" / name, files)
        load(work / "converted" / name)[1].save(str(vocab / f"{name}.json"), pretty=False)


def of_type(model_type: str, **config: object) -> Files:
    return {"config.json": {"model_type": model_type}} | ({CONFIG: config} if config else {})


def of_class(name: str, **config: object) -> Files:
    return {CONFIG: {"tokenizer_class": name, **config}}


def token(content: str, **options: bool) -> dict:
    return AddedToken(content, **options).__getstate__()


def checkpoints(vocab: Path) -> dict[str, Files]:
    def saved(name: str) -> Files:
        return {"tokenizer.json": vocab / f"{name}.json"}

    def changed(name: str, **parts: object) -> Files:
        tokenizer = Tokenizer.from_file(str(vocab / f"{name}.json"))
        for part, value in parts.items():
            setattr(tokenizer, part, value)
        return {"tokenizer.json": json.loads(tokenizer.to_str())}

    text, fairseq = {"vocab.txt": vocab / "vocab.txt"}, {"sentencepiece.bpe.model": vocab / "unigram.model"}
    merges = {name: vocab / name for name in ("vocab.json", "merges.txt")}
    spm, llama = {"spm.model": vocab / "deberta.model"}, {"tokenizer.model": vocab / "bpe.model"}
    as_saved = of_class("PreTrainedTokenizerFast")
    options = {
        "900": token("lol", single_word=True),
        "901": token("<L>", lstrip=True, normalized=False),
        "902": token("<R>", rstrip=True),
        "903": token("<L", special=True),
    }
    older = {
        "added_tokens.json": {"<ta>": 901, "<URL>": 900, "<mask>": 902},
        "special_tokens_map.json": {"mask_token": token("<mask>", lstrip=True), "additional_special_tokens": ["<USER>"]},
    }
    bare_deberta = changed("deberta", normalizer=norm.Lowercase())
    return {
        "bert": saved("wordpiece") | of_type("bert", do_lower_case=False, model_max_length=512),
        "bert-uncased-overrides-file": saved("wordpiece") | of_type("bert") | WITH,
        "bert-as-saved": saved("wordpiece") | of_type("bert", tokenizer_class="PreTrainedTokenizerFast", pad_token="[PAD]"),
        "bert-text-accents": text
        | of_type("bert", strip_accents=False, tokenize_chinese_chars=False, model_max_length=1e30),
        "bert-text-cased-stripped": text | of_class("DistilBertTokenizerFast", do_lower_case=False, strip_accents=True),
        "bert-added-options": text | of_type("distilbert", added_tokens_decoder=options, image_token="<ta>", max_len=64),
        "bert-added-older": text | of_type("bert") | older,
        "bert-split-special": text | of_type("bert", split_special_tokens=True, additional_special_tokens=["<ta>"]) | WITH,
        "mpnet-text": text | of_type("mpnet"),
        "roberta": saved("bytes") | of_type("roberta") | WITH,
        "roberta-prefix-space": merges | of_type("roberta", add_prefix_space=True, added_tokens_decoder=options),
        "bart-untrimmed": merges | of_type("bart", trim_offsets=False) | older,
        "gpt2": saved("bytes") | of_type("llama", tokenizer_class="GPT2Tokenizer", extra_special_tokens={"a_token": "<ta>"}),
        "gpt2-begin": merges | of_type("gpt2", add_bos_token=True, unk_token=None),
        "llama3": saved("llama3") | of_type("llama"),
        "llama3-misnamed": saved("llama3") | of_class("LlamaTokenizerFast", bos_token="<|begin_of_text|>"),
        "llama2": saved("llama2") | of_class("LlamaTokenizer", add_bos_token=False) | WITH,
        "llama2-as-saved": saved("llama2") | as_saved | WITH,
        "llama2-pieces": llama | of_class("LlamaTokenizer", add_bos_token=True, add_eos_token=True, legacy=True),
        "llama2-pieces-bare": llama | of_class("LlamaTokenizer", add_prefix_space=False, additional_special_tokens=["<L>"]),
        "xlmr": saved("xlmr") | of_type("xlm-roberta", add_prefix_space=False) | WITH,
        "xlmr-as-saved": saved("xlmr") | of_class("TokenizersBackend", added_tokens_decoder=options),
        "xlmr-pieces": fairseq | {"config.json": {"model_type": "bert", "tokenizer_class": "XLMRobertaTokenizer"}} | older,
        "mbart-pieces": fairseq | of_type("mbart", src_lang="hi_IN"),
        "mbart50": saved("mbart50") | of_class("MBart50Tokenizer", src_lang="ta_IN"),
        "mbart50-pieces": fairseq | of_type("mbart", tokenizer_class="MBart50Tokenizer") | WITH,
        "mbart50-pieces-listed": fairseq | of_class("MBart50Tokenizer", additional_special_tokens=["en_XX"]) | older,
        "deberta": saved("deberta") | of_type("deberta-v2", add_prefix_space=False),
        "deberta-without-map": bare_deberta | of_type("deberta-v2"),
        "deberta-pieces": spm | of_type("deberta-v2") | WITH,
        "deberta-pieces-punctuation": spm | of_type("deberta-v2", do_lower_case=True, split_by_punct=True),
        "steps-digits": changed(
            "bytes",
            pre_tokenizer=pre.Sequence([pre.Digits(True), pre.ByteLevel(True)]),
            post_processor=processors.RobertaProcessing(("</s>", 2), ("<s>", 0)),
        ),
        "steps-compose": changed(
            "bytes",
            normalizer=norm.Sequence([norm.NFKC(), norm.Strip()]),
            pre_tokenizer=pre.Sequence(
                [pre.Split(Regex(LLAMA3_WORDS.replace("{1,3}", "")), "isolated"), pre.ByteLevel(False, use_regex=False)]
            ),
            post_processor=processors.ByteLevel(),
        ),
        "steps-decompose": changed(
            "wordpiece",
            normalizer=norm.Sequence([norm.NFKD(), norm.Replace(Regex(r"\s+"), " "), norm.Replace("ha", "")]),
            pre_tokenizer=pre.Sequence([pre.Whitespace(), pre.Digits(False), pre.Punctuation("contiguous")]),
        ),
        "steps-merged": changed(
            "xlmr",
            pre_tokenizer=pre.Sequence(
                [
                    pre.Split(" ", "merged_with_next"),
                    pre.Punctuation("merged_with_previous"),
                    pre.Split("a", "removed"),
                    pre.Split("e", "merged_with_next", invert=True),
                ]
            ),
        ),
    }


def main() -> None:
    out = Path(sys.argv[1])
    texts = json.loads((out / "texts.json").read_bytes())
    (vocab := out / "vocab").mkdir(exist_ok=True)
    listing, expected = [], []
    with tempfile.TemporaryDirectory() as work:
        train(texts, vocab, Path(work))
        for name, files in checkpoints(vocab).items():
            write_folder(Path(work, name), files)
            expected += results(Path(work, name), texts)
            files = {file: content.name if isinstance(content, Path) else content for file, content in files.items()}
            listing.append(json.dumps({"name": name, "files": files}, ensure_ascii=False, separators=(",", ":")))
    (out / "checkpoints.jsonl").write_text("\n".join(listing) + "\n", encoding="utf-8")
    (out / "expected.jsonl.gz").write_bytes(gzip.compress("\n".join(expected).encode(), mtime=0))


if __name__ == "__main__":
    main()
