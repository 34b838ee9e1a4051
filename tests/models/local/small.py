"""Random models that are quick to run: a few layers, and a tokenizer of a few hundred tokens."""

import json

import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from ch_ray.models.protocol import Adapter

TEMPLATE = (
    "{% for m in messages %}<|start|>{{ m.role }}\n{{ m.content }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
)
SHAPE = {
    "hidden_size": 64,
    "intermediate_size": 64,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "vocab_size": 448,
    "max_position_embeddings": 8_192,
    "initializer_range": 0.1,
    "pad_token_id": 0,
    "bos_token_id": 0,
    "eos_token_id": 1,
}


def small_tokenizer(**special):
    calls = [
        json.dumps({"press_buttons": {"buttons": [each]}}) for each in ("UP", "DOWN", "LEFT", "RIGHT", "A")
    ]
    core = Tokenizer(models.BPE())
    core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=400,
        special_tokens=["<|start|>", "<|end|>", *special.values()],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    words = "system\nuser\nassistant\nPlay the game. Reply with one tool call: Press buttons. Go north south"
    core.train_from_iterator([*calls, words], trainer)
    return transformers.TokenizersBackend(
        tokenizer_object=core,
        eos_token="<|end|>",
        pad_token="<|start|>",
        chat_template=TEMPLATE,
        extra_special_tokens=special,
    )


def small_model(folder, config=None, seed=0):
    """Returns what `model.name` should be."""
    torch.manual_seed(seed)
    network = transformers.AutoModelForCausalLM.from_config(config or transformers.LlamaConfig(**SHAPE))
    network.save_pretrained(folder)
    small_tokenizer().save_pretrained(folder)
    return str(folder)


def random_adapter(folder, seed, base="small", width=SHAPE["hidden_size"]):
    """As another trainer would leave it: peft's two files, and no record."""
    dice, tensors = torch.Generator().manual_seed(seed), {}
    for layer in range(SHAPE["num_hidden_layers"]):
        for name in ("self_attn.q_proj", "mlp.down_proj"):
            key = f"base_model.model.model.layers.{layer}.{name}"
            tensors[f"{key}.lora_A.weight"] = torch.randn(4, width, generator=dice) / 4
            tensors[f"{key}.lora_B.weight"] = torch.randn(width, 4, generator=dice) / 4
    folder.mkdir(exist_ok=True)
    save_file(tensors, folder / "adapter_model.safetensors")
    config = {"peft_type": "LORA", "r": 4, "lora_alpha": 8, "target_modules": ["q_proj", "down_proj"]}
    (folder / "adapter_config.json").write_text(json.dumps(config | {"base_model_name_or_path": base}))
    return Adapter(name=folder.name, folder=str(folder))
