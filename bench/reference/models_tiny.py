"""Write tiny random checkpoints of each architecture, with what transformers makes of them.

python bench/reference/models_tiny.py internal/encoder/transformer/arch/testdata
"""

import json
import random
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

import torch
import transformers
from models import Json, reference
from safetensors.torch import load_file, save_file
from sentence_transformers.sentence_transformer.modules import Dense
from transformers import AutoConfig, AutoModelForSequenceClassification
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

VOCAB, WIDTH = 40, 24
START, PAD, END, LANGUAGE, FIRST_WORD = 0, 1, 2, 3, 4

# Every rate differs, so that one used in the wrong place shows.
COMMON = {"vocab_size": VOCAB, "max_position_embeddings": 48, "num_labels": 3, "pad_token_id": PAD}
LAYERS = {"hidden_size": WIDTH, "num_hidden_layers": 2, "num_attention_heads": 3, "intermediate_size": 20}
BERT = COMMON | LAYERS | {"hidden_dropout_prob": 0.11, "attention_probs_dropout_prob": 0.12, "layer_norm_eps": 0.01}
DISTILBERT = COMMON | {"dim": WIDTH, "n_layers": 2, "n_heads": 2, "hidden_dim": 20}
DISTILBERT |= {"dropout": 0.11, "attention_dropout": 0.12, "seq_classif_dropout": 0.13}
DEBERTA = BERT | {"relative_attention": True, "pooler_dropout": 0.13, "pos_att_type": ["p2c", "c2p"]}
DEBERTA_V3 = DEBERTA | {"position_buckets": 8, "max_relative_positions": 24, "share_att_key": True}
DEBERTA_V3 |= {"norm_rel_ebd": "layer_norm", "position_biased_input": False}
BART = COMMON | {"d_model": 16, "encoder_layers": 1, "decoder_layers": 2, "encoder_ffn_dim": 20, "decoder_ffn_dim": 12}
BART |= {"encoder_attention_heads": 2, "decoder_attention_heads": 4}
BART |= {"dropout": 0.11, "attention_dropout": 0.12, "activation_dropout": 0.13, "classifier_dropout": 0.14}
LLAMA = COMMON | LAYERS | {"bos_token_id": START, "attention_dropout": 0.12, "rms_norm_eps": 0.01}
LLAMA3_ROPE = {"rope_type": "llama3", "rope_theta": 50.0, "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
LLAMA3_ROPE |= {"original_max_position_embeddings": 32}

OLD_POOLING = {"word_embedding_dimension": WIDTH, "pooling_mode_mean_tokens": True, "pooling_mode_cls_token": True}
OLD_POOLING |= {"pooling_mode_max_tokens": True, "pooling_mode_mean_sqrt_len_tokens": False}


@dataclass
class Case:
    name: str
    model: str
    config: Json
    ending: list[int] = field(default_factory=lambda: [END])
    # Keys written over the saved config, as transformers 4 spelt them. None removes one.
    rewrite: Json = field(default_factory=dict)
    old_norm_names: bool = False
    pooling: Json | None = None
    dense: list[Dense] = field(default_factory=list)
    normalize: bool = False


def cases() -> list[Case]:
    head = "ForSequenceClassification"
    return [
        Case("bert", "Bert" + head, BERT | {"classifier_dropout": 0.13}),
        Case("bert-masked", "BertForMaskedLM", BERT | {"hidden_act": "gelu_new"}, old_norm_names=True),
        Case("bert-tagger", "BertForTokenClassification", BERT | {"num_hidden_layers": 1, "hidden_act": "relu"}),
        Case(
            "bert-sentence",
            "BertModel",
            BERT,
            pooling=OLD_POOLING,
            dense=[Dense(3 * WIDTH, 10), Dense(10, 7, bias=False, activation_function=None)],
            normalize=True,
        ),
        Case("distilbert", "DistilBert" + head, DISTILBERT),
        Case("roberta", "Roberta" + head, BERT | {"type_vocab_size": 1}),
        Case("xlm-roberta", "XLMRoberta" + head, BERT | {"pad_token_id": 3, "num_labels": 1, "classifier_dropout": 0.13}),
        Case("mpnet", "MPNet" + head, BERT | {"max_position_embeddings": 150}),
        Case("deberta-v3", "DebertaV2" + head, DEBERTA_V3, rewrite={"pos_att_type": "p2c|c2p"}),
        Case(
            "deberta-v2",
            "DebertaV2" + head,
            DEBERTA | {"position_buckets": 12, "conv_kernel_size": 3, "conv_act": "gelu", "cls_dropout": 0.14},
        ),
        Case(
            "deberta-unbucketed",
            "DebertaV2" + head,
            DEBERTA | {"max_relative_positions": 6, "pos_att_type": ["p2c"], "embedding_size": 10, "type_vocab_size": 2},
        ),
        Case("deberta-absolute", "DebertaV2" + head, DEBERTA | {"relative_attention": False, "pooler_hidden_act": "tanh"}),
        Case("bart", "Bart" + head, BART),
        Case("bart-untied", "BartModel", BART | {"tie_word_embeddings": False, "decoder_start_token_id": 5}),
        Case("mbart", "MBart" + head, BART | {"scale_embedding": True, "activation_function": "relu"}, [END, LANGUAGE]),
        Case(
            "llama",
            "Llama" + head,
            LLAMA | {"num_attention_heads": 6, "num_key_value_heads": 2, "head_dim": 8, "rope_parameters": LLAMA3_ROPE},
            ending=[],
        ),
        Case(
            "llama-biased",
            "Llama" + head,
            LLAMA | {"attention_bias": True, "mlp_bias": True, "pad_token_id": END},
            rewrite={"rope_parameters": None, "rope_theta": 300, "rope_scaling": {"type": "linear", "factor": 2.5}},
        ),
        Case(
            "llama-sentence",
            "LlamaForCausalLM",
            LLAMA | {"num_key_value_heads": 1, "tie_word_embeddings": True},
            rewrite={"rope_parameters": None, "head_dim": None},
            pooling={"embedding_dimension": WIDTH, "pooling_mode": ["lasttoken", "mean_sqrt_len_tokens"]},
        ),
    ]


def write_json(path: Path, value: Json | list[Json]) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(value, separators=(",", ":")) + "\n")


@torch.no_grad()
def randomise(model: torch.nn.Module) -> None:
    """Make every weight matter: with transformers' own start, biases are zero and attention is flat."""
    for name, weight in model.named_parameters():
        if weight.dim() == 1:
            weight.normal_(1.0 if name.endswith("weight") else 0.0, 0.2)
        elif isinstance(model.get_submodule(name.rpartition(".")[0]), torch.nn.Embedding):
            weight.normal_(0.0, 0.7)
        else:
            weight.normal_(0.0, weight[0].numel() ** -0.5)


def save(case: Case, folder: Path) -> None:
    kind = getattr(transformers, case.model)
    model = kind(kind.config_class(**case.config))
    randomise(model)
    model.half().save_pretrained(folder)
    (folder / "generation_config.json").unlink(missing_ok=True)
    config = json.loads((folder / "config.json").read_text()) | case.rewrite
    write_json(folder / "config.json", {k: v for k, v in config.items() if v is not None or k not in case.rewrite})
    if case.old_norm_names:
        weights = load_file(folder / "model.safetensors")
        old = {k.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): v for k, v in weights.items()}
        save_file(old, folder / "model.safetensors", metadata={"format": "pt"})


def save_modules(case: Case, folder: Path) -> None:
    write_json(folder / "1_Pooling/config.json", case.pooling)
    write_json(folder / "sentence_bert_config.json", {"max_seq_length": 32, "do_lower_case": False})
    for i, dense in enumerate(case.dense, 2):
        (folder / f"{i}_Dense").mkdir()
        randomise(dense)
        dense.save(str(folder / f"{i}_Dense"))
    names = ["Transformer", "Pooling"] + ["Dense"] * len(case.dense) + ["Normalize"] * case.normalize
    modules = [
        {"idx": i, "name": str(i), "path": f"{i}_{name}" if i else "", "type": "sentence_transformers.models." + name}
        for i, name in enumerate(names)
    ]
    write_json(folder / "modules.json", modules)


def texts_for(case: Case) -> list[Json]:
    def words(count: int) -> list[int]:
        return random.choices(range(FIRST_WORD, VOCAB), k=count)

    def text(first: list[int], second: list[int]) -> Json:
        ids = [START, *first, *([END] if second else []), *second, *case.ending]
        typed = len(second) + len(case.ending) if second and case.config.get("type_vocab_size") != 1 else 0
        return {"ids": ids, "types": [0] * (len(ids) - typed) + [1] * typed}

    pad = case.config["pad_token_id"]
    longest = case.config["max_position_embeddings"] - 1 - len(case.ending)
    if case.model.startswith(("Roberta", "XLMRoberta", "MPNet")):
        longest -= pad + 1
    texts = [text(words(5), []), text(words(longest), []), text([], []), text(words(6), words(9))]
    # transformers finds mBART's last token by counting those that are not padding, so one inside a text misleads it.
    return texts if case.model.startswith("MBart") else [*texts, text([*words(2), pad, *words(3)], [])]


def dropouts(folder: Path, ids: list[int]) -> list[float]:
    """List the rate of each dropout in a step of training."""
    model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32, attn_implementation="eager")
    with mock.patch("torch.nn.functional.dropout", wraps=torch.nn.functional.dropout) as dropout:
        model.train()(torch.tensor([ids]))
    rates = [call.kwargs["p"] if "p" in call.kwargs else call.args[1] for call in dropout.call_args_list]
    return sorted(rate for rate in rates if rate)


def main() -> None:
    root = Path(sys.argv[1])
    root.mkdir(exist_ok=True)
    types = set()
    for case in cases():
        torch.manual_seed(1)
        random.seed(1)
        folder = root / case.name
        shutil.rmtree(folder, ignore_errors=True)
        save(case, folder)
        if case.pooling:
            save_modules(case, folder)
        texts = texts_for(case)
        # These models have no tokenizer, and are given ids.
        with mock.patch("transformers.AutoProcessor.from_pretrained", return_value=transformers.BertTokenizer()):
            result = reference(str(folder), texts, [START, *case.ending], sentence=bool(case.pooling))
        if "logits" in result["texts"][0]:
            result["dropouts"] = dropouts(folder, texts[0]["ids"])
        write_json(folder / "reference.json", result)
        types.add(getattr(transformers, case.model).config_class.model_type)
    write_json(root / "defaults.json", {name: AutoConfig.for_model(name).to_dict() for name in sorted(types)})
    buckets = make_log_bucket_position(torch.arange(512), bucket_size=256, max_position=512)
    write_json(root / "deberta-buckets.json", buckets.long().tolist())


if __name__ == "__main__":
    main()
