"""Save and load adapter folders with PEFT, for the tests of internal/hub/peft.

Standard input is a JSON list of jobs. A job with `settings` saves a random adapter of `base` in
`folder`, and any other loads the one that is there. Each prints a line with the logits of its `texts`.
"""

import json
import sys
import warnings
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoModelForSequenceClassification


@torch.no_grad()
def run(job: dict[str, Any]) -> list[float]:
    base = AutoModelForSequenceClassification.from_pretrained(job["base"], dtype=torch.float32)
    if job["added"]:
        base.resize_token_embeddings(base.config.vocab_size + job["added"], mean_resizing=False)
    if job["settings"]:
        model = get_peft_model(base, LoraConfig(task_type="SEQ_CLS", **job["settings"]))
        for weight in model.parameters():
            if weight.requires_grad:
                weight += 0.2 * torch.randn_like(weight)
        model.save_pretrained(job["folder"], safe_serialization=not job["pickled"])
    else:
        model = PeftModel.from_pretrained(base, job["folder"])
    return torch.cat([model.eval()(input_ids=torch.tensor([ids])).logits[0] for ids in job["texts"]]).tolist()


def main() -> None:
    torch.manual_seed(1)
    warnings.filterwarnings("error", "Found missing adapter keys")
    for job in json.load(sys.stdin):
        print(json.dumps(run(job)))


if __name__ == "__main__":
    main()
