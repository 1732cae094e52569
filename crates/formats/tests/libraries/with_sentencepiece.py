"""SentencePiece: its trainer writes the models, and the parser of its schema reads the mutants."""

import sentencepiece
from driver import main
from sentencepiece.sentencepiece_model_pb2 import ModelProto

TEXT = [
    "a small fox ran over a low hill",
    "all hills are low to a fox",
    "über 12 Hügel",
] * 4
MODELS = {
    "unigram": {"vocab_size": 30, "user_defined_symbols": ["<sep>"]},
    "bpe": {"vocab_size": 300, "byte_fallback": True},
    "word": {"vocab_size": 12, "self_test_sample_size": 2},
    "char": {"vocab_size": 20, "normalization_rule_name": "nmt_nfkc"},
}


def write(folder):
    for model_type, settings in MODELS.items():
        with open(folder / f"{model_type}.model", "wb") as file:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter(TEXT),
                model_writer=file,
                model_type=model_type,
                hard_vocab_limit=False,
                num_threads=1,
                **{"normalization_rule_name": "identity", **settings},
            )


def read(path):
    ModelProto.FromString(path.read_bytes())
    if path.name.startswith("seed-"):
        processor = sentencepiece.SentencePieceProcessor(model_proto=path.read_bytes())
        assert processor.encode("ab", out_type=str)


if __name__ == "__main__":
    main(write, read)
