"""Fill in a rater's sheets with a small model that has no chat endpoint. It reads the batches and nothing else.

python benchmarks/finder_rater.py MODEL FOLDER

MODEL is a FLAN-T5, or a classifier trained on MNLI. It needs torch and transformers.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import torch
from transformers import AutoModelForSeq2SeqLM, AutoModelForSequenceClassification, AutoTokenizer

Judge = Callable[[str, str], float]
"""From a query and a document to the chance that the document is needed."""


def asking(name: str) -> Judge:
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForSeq2SeqLM.from_pretrained(name)
    answers = [tokenizer.encode(word)[0] for word in ("yes", "no")]

    def judge(query: str, document: str) -> float:
        question = f'{document}\n\nSomeone searches for "{query}". Is this the document they want? Answer yes or no.'
        start = torch.tensor([[model.config.decoder_start_token_id]])
        logits = model(**tokenizer(question, return_tensors="pt"), decoder_input_ids=start).logits
        return float(logits[0, 0, answers].softmax(0)[0])

    return judge


def entailing(name: str) -> Judge:
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForSequenceClassification.from_pretrained(name)

    def judge(query: str, document: str) -> float:
        logits = model(**tokenizer(document, f"This is {query}.", return_tensors="pt")).logits
        return float(logits[0].softmax(0)[model.config.label2id["entailment"]])

    return judge


def main(name: str, folder: str) -> None:
    judge = entailing(name) if name.endswith("mnli") else asking(name)
    for batch in sorted(Path(folder).glob("batch-*.json")):
        rows = ["prompt_id\titem\tvalue\n"]
        for query in json.loads(batch.read_bytes())["queries"]:
            wanted = query["documents"] if "missing" in query["to_rate"] else query["to_rate"]
            values = {each: min(2, int(3 * judge(query["query"], query["documents"][each]))) for each in wanted}
            values["missing"] = int(2 not in values.values())
            rows += [f"{query['prompt_id']}\t{item}\t{values[item]}\n" for item in query["to_rate"]]
        batch.with_suffix(".tsv").write_text("".join(rows), "utf-8")


if __name__ == "__main__":
    with torch.inference_mode():
        main(*sys.argv[1:])
