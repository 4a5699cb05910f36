"""The loss and accuracy that transformers finds on masked tokens, for the test of pretraining.

python bench/reference/masked.py < jobs.json

Each job names a Folder, and has packed texts: their IDs, their Ends, and Answers with a Token and a Class.
"""

import json
import sys

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer


@torch.no_grad()
def marks(job: dict) -> dict[str, float]:
    model, loading = AutoModelForMaskedLM.from_pretrained(job["Folder"], output_loading_info=True)
    if any(loading.values()):
        sys.exit(f"{model.config.model_type} does not load cleanly: {loading}")
    if AutoTokenizer.from_pretrained(job["Folder"]).mask_token_id not in job["IDs"]:
        sys.exit("the texts lack the tokenizer's mask")
    spans = zip([0, *job["Ends"]], job["Ends"], strict=False)
    logits = torch.cat([model(torch.tensor([job["IDs"][start:end]])).logits[0] for start, end in spans])
    asked = logits[[answer["Token"] for answer in job["Answers"]]]
    truth = torch.tensor([answer["Class"] for answer in job["Answers"]])
    return {
        "Loss": torch.nn.functional.cross_entropy(asked, truth).item(),
        "Accuracy": (asked.argmax(1) == truth).double().mean().item(),
    }


if __name__ == "__main__":
    json.dump([marks(job) for job in json.load(sys.stdin)], sys.stdout)
