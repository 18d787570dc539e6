"""The `neural` extra, on a tiny random model that is checked against the textbook formulas."""

import json
import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from ods_agent.clients.neural import Encoder, Reranker, installed
from ods_agent.core.config.settings import Settings, user_folder
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.decision.routing.shortlist import Shortlist

if not installed():
    pytest.skip("needs the neural extra", allow_module_level=True)

import numpy as np
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

IDS = {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "rain": 3, "sun": 4, "count": 5, "words": 6}
WIDTH, LAYERS, POSITIONS = 8, 2, 16


@pytest.fixture
def folder(tmp_path):
    shapes = {"pooler.dense": (WIDTH, WIDTH), "classifier": (1, WIDTH), "embeddings.LayerNorm": (WIDTH,)}
    for table, rows in {"word": len(IDS), "position": POSITIONS, "token_type": 2}.items():
        shapes[f"embeddings.{table}_embeddings"] = (rows, WIDTH)
    layer = {f"attention.{part}": (WIDTH, WIDTH) for part in ("self.query", "self.key", "self.value", "output.dense")}
    layer |= {"intermediate.dense": (12, WIDTH), "output.dense": (WIDTH, 12)}
    layer |= {"attention.output.LayerNorm": (WIDTH,), "output.LayerNorm": (WIDTH,)}
    shapes |= {f"encoder.layer.{n}.{name}": shape for n in range(LAYERS) for name, shape in layer.items()}
    random = np.random.default_rng(0)
    weights = {}
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = random.normal("LayerNorm" in name, 0.4, shape).astype("float32")
        weights[f"{name}.bias"] = random.normal(0, 0.1, shape[0]).astype("float32")

    tokenizer = Tokenizer(models.WordPiece(IDS, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    single = [{"ids": [IDS["[CLS]"]]}, {"seq": "A"}, {"ids": [IDS["[SEP]"]]}]
    pair = [*single, {"seq": "B", "type_id": 1}, {"ids": [IDS["[SEP]"]], "type_id": 1}]
    tokenizer.post_processor = processors.TemplateProcessing(single, pair)
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    config |= {"num_hidden_layers": LAYERS, "num_attention_heads": 2, "max_position_embeddings": POSITIONS}

    folder = tmp_path / "tiny"
    folder.mkdir()
    save_file(weights, folder / "model.safetensors")
    tokenizer.save(folder / "tokenizer.json")
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def using(model):
    return Settings(neural={"embedding_model": str(model), "reranker_model": str(model)})


def textbook(folder, first, second=None):
    """The embedding and the logit, one token and one head at a time."""
    weights = load_file(folder / "model.safetensors")

    def dense(name, x):
        return weights[f"{name}.weight"] @ x + weights[f"{name}.bias"]

    def norm(name, x):
        return (x - x.mean()) / x.std() * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    tokens = [(word, 0) for word in ["[CLS]", *first.split(), "[SEP]"]]
    tokens += [(word, 1) for word in [*second.split(), "[SEP]"]] if second else []
    word, place, kind = (weights[f"embeddings.{t}_embeddings.weight"] for t in ("word", "position", "token_type"))
    states = [norm("embeddings", word[IDS[text]] + place[at] + kind[side]) for at, (text, side) in enumerate(tokens)]
    for layer in (f"encoder.layer.{n}" for n in range(LAYERS)):
        q, k, v = ([dense(f"{layer}.attention.self.{view}", x) for x in states] for view in ("query", "key", "value"))
        for at, x in enumerate(states):
            heads = []
            for head in (slice(0, 4), slice(4, 8)):
                shares = [math.exp(q[at][head] @ key[head] / 2) for key in k]
                heads.extend(np.average([value[head] for value in v], axis=0, weights=shares))
            x = norm(f"{layer}.attention.output", x + dense(f"{layer}.attention.output.dense", heads))
            inner = [y * (1 + math.erf(y / math.sqrt(2))) / 2 for y in dense(f"{layer}.intermediate.dense", x)]
            states[at] = norm(f"{layer}.output", x + dense(f"{layer}.output.dense", inner))
    mean = np.mean(states, axis=0)
    return mean / np.linalg.norm(mean), dense("classifier", np.tanh(dense("pooler.dense", states[0])))[0]


def test_embeddings_follow_the_formulas_whatever_else_is_in_the_batch(folder):
    texts = ["", "count words sun", *("rain " * n + "sun" for n in range(10)), *("words " * n for n in range(1, 9))]
    expected = [textbook(folder, text)[0] for text in texts]
    assert np.allclose(Encoder(using(folder)).embed(texts), expected, atol=2e-3)


def test_scores_follow_the_formulas_from_many_threads(folder):
    texts, reranker = ["sun", "count words rain"], Reranker(using("./tiny"))
    expected = [textbook(folder, "rain sun", text)[1] for text in texts]
    with ThreadPoolExecutor(4) as pool:
        assert np.allclose(list(pool.map(reranker.scores, ["rain sun"] * 8, [texts] * 8)), expected, atol=2e-3)


def test_long_text_is_cut_and_broken_text_is_cleaned(folder):
    encoder = Encoder(using(folder))
    assert encoder.embed(["\ud800" + "rain " * 100_000]) == encoder.embed(["rain " * (POSITIONS - 2)])
    assert len(Reranker(using(folder)).scores("sun " * 500, ["rain " * 500, ""])) == 2


def test_a_batch_is_kept_on_disk_until_the_model_changes_or_the_file_breaks(folder):
    def embed():
        return Encoder(using(folder)).embed(["rain", "sun"])

    true = embed()
    [kept] = (user_folder("cache") / "vectors").iterdir()
    kept.write_text("{broken")
    assert embed() == true
    kept.write_text(json.dumps(dict.fromkeys(json.loads(kept.read_text()), (1.0,))))
    assert embed() == [[1.0], [1.0]]
    os.utime(folder / "model.safetensors", (1, 1))
    assert embed() == true


def test_meaning_orders_skills_that_share_no_word_with_the_question(folder):
    skills = {"a": "rain rain sun", "b": "unknown unknown"}  # to this model, every other word is the same one
    assert Shortlist(skills).rank("x y z q")[0].name == "a"
    best = Shortlist(skills, Encoder(using(folder))).rank("x y z q")[0]
    assert (best.name, best.strong) == ("b", False)


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_broken_model_names_the_setting(folder, name):
    (folder / name).write_text("{}")
    with pytest.raises(OdsError, match=r"neural\.embedding_model") as raised:
        Encoder(using(folder)).embed(["rain"])
    assert raised.value.kind == ErrorKind.MISCONFIGURED


def test_the_hub_is_asked_only_for_what_its_cache_lacks_and_nothing_is_printed(folder, tmp_path, web):
    cached = tmp_path / "hub" / "models--some--cached"
    for part in ("snapshots", "refs"):
        (cached / part).mkdir(parents=True)
    (cached / "refs" / "main").write_text("0" * 40)
    folder.rename(cached / "snapshots" / ("0" * 40))
    script = """if True:
        import sys
        from ods_agent.clients.neural import Encoder, OdsError, Settings, installed
        assert installed() and "numpy" not in sys.modules
        for name in ("some/cached", "some/absent"):
            try:
                print(len(Encoder(Settings(neural={"embedding_model": name})).embed(["rain"])[0]))
            except OdsError as error:
                print(error)
    """
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": web.url, "HF_HUB_DISABLE_TELEMETRY": "1"}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, timeout=60)
    assert done.stderr == ""
    width, failure = done.stdout.splitlines()
    assert width == str(WIDTH)
    assert "some/absent could not be downloaded" in failure
    assert "neural.embedding_model" in failure
    assert "some/absent" in str(web.requests)
    assert "some/cached" not in str(web.requests)
