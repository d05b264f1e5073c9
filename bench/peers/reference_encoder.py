"""Prints the token ids and the outputs that Hugging Face's transformers gives: reference_encoder.py FOLDER TEXT..."""

import json
import sys

import tokenizers
import torch
import transformers

folder, *texts = sys.argv[1:]
tokenizer = tokenizers.Tokenizer.from_file(f"{folder}/tokenizer.json")
tokenizer.no_padding()
tokenizer.no_truncation()
model = transformers.AutoModel.from_pretrained(folder).eval()
with torch.no_grad():
    ids = [tokenizer.encode(text).ids for text in texts]
    print(json.dumps([dict(ids=each, states=model(torch.tensor([each])).last_hidden_state.flatten().tolist()) for each in ids]))
