"""Print the labels and the shapes of the weights that transformers makes of each config, a line for each.

python bench/reference/models_shapes.py CONFIG.json...
"""

import json
import sys

import torch
import transformers

if __name__ == "__main__":
    for file in sys.argv[1:]:
        config = transformers.AutoConfig.from_pretrained(file)
        assert config.dtype == torch.float32
        model = getattr(transformers, config.architectures[0])(config)
        shapes = {name: weight.shape for name, weight in model.state_dict().items()}
        print(json.dumps({"labels": [config.id2label[i] for i in range(config.num_labels)], "shapes": shapes}))
