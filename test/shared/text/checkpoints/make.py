"""Writes a tiny random checkpoint of each family, with the token ids and outputs that `transformers` gives for it."""

import json
import string
from pathlib import Path

import torch
import transformers
from safetensors.torch import save_file
from tokenizers import ByteLevelBPETokenizer, BertWordPieceTokenizer, processors

TEXTS = ["Advanced gastric cancer, stage 3.", "上腹痛 3 天, CT: 胃炎", "Café naïve—x", ""]
SIZE = dict(hidden_size=16, num_hidden_layers=2, num_attention_heads=2, intermediate_size=24)


def word_pieces():
    letters = list(string.ascii_lowercase + string.digits)
    words = ["cancer", "gastric", "pain", "stage", "##itis", *"上腹痛天胃炎儿眼皮疹,.;:-"]
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *["##" + each for each in letters], *words]
    return BertWordPieceTokenizer({token: at for at, token in enumerate(vocabulary)})


def byte_pairs():
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(TEXTS * 3, vocab_size=280, special_tokens=["<s>", "<pad>", "</s>", "<unk>"])
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return tokenizer


def old_names(name):
    return "bert." + name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta")


FAMILIES = {
    "bert": (word_pieces, {}, old_names, torch.float32),
    "roberta": (byte_pairs, dict(layer_norm_eps=1e-5, type_vocab_size=1), lambda name: "roberta." + name, torch.float16),
    "electra": (word_pieces, dict(embedding_size=8), str, torch.bfloat16),
    "ernie": (word_pieces, dict(use_task_id=True, hidden_act="relu"), lambda name: "ernie." + name, torch.float32),
}

torch.manual_seed(1)
for family, (make_tokenizer, settings, rename, precision) in FAMILIES.items():
    folder = Path(__file__).parent / family
    tokenizer = make_tokenizer()
    config = transformers.AutoConfig.for_model(
        family, vocab_size=tokenizer.get_vocab_size(), max_position_embeddings=64, **SIZE, **settings
    )
    model = transformers.AutoModel.from_config(config).eval()
    with torch.no_grad():
        for name, weight in model.named_parameters():
            spread = 1 if "word_embeddings" in name else 0.15
            weight.copy_((weight + spread * torch.randn_like(weight)).to(precision))
        ids = [tokenizer.encode(text).ids for text in TEXTS]
        states = [model(torch.tensor([each])).last_hidden_state.flatten().tolist() for each in ids]
    config.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    save_file({rename(name): weight.to(precision) for name, weight in model.state_dict().items()}, folder / "model.safetensors")
    expected = [dict(text=t, ids=i, states=[round(x, 6) for x in s]) for t, i, s in zip(TEXTS, ids, states)]
    (folder / "expected.json").write_text(json.dumps(expected, ensure_ascii=False))
