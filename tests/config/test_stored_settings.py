import json
from dataclasses import replace

import pytest

from aal import AalError
from aal.config.assemble import pool_settings
from aal.config.build import Builder
from aal.config.compose import compose, compose_tree
from aal.config.kinds import for_kind
from aal.config.stored import changed, from_stored, to_stored
from aal.storage.migrations import CONF_1


def stored(*overrides, config_dir=None):
    """Return settings as an earlier release might have stored them, whose defaults were others."""
    tree = json.loads(json.dumps(to_stored(pool_settings(overrides, config_dir), config_dir)))
    tree["features"]["terms"], tree["polish"]["mix"] = 123, 0.1
    tree["model"].pop("tag_C", None)
    return tree


def test_stored_values_outlast_the_defaults_and_a_new_key_stays_out():
    tree = stored()
    components = from_stored(tree, None).components
    assert "_target_" not in json.dumps(tree) and "tag_C" not in components["model"]
    assert (components["features"]["terms"], components["polish"]["mix"]) == (123, 0.1)


@pytest.mark.parametrize(
    "earlier, words, expected",
    [
        ("model.C=5", "model.balanced=false", {"model.C": 5, "model.balanced": False, "features.terms": 123}),
        ("model.C=5", "model.C=7 model.tag_C=2", {"model.C": 7, "model.tag_C": 2, "polish.mix": 0.1}),
        ("", "features.terms=50000", {"features.terms": 50_000}),
        ("features=lsa", "features=lsa strategy=recommended", {"features.terms": 123}),
        ("", "features.stemmer=german", {"reducer.stemmer": "german", "features.terms": 123}),
        ("features.dimensions=9", "features=ngrams", {"features.longest": 3, "polish.mix": 0.1}),
        ("", "model=l1_logistic", {"model.C": 1, "features.terms": 123}),
        ("", "strategy=entropy features.bins=4", {"choices.features": "bins", "model.categories": 4}),
        ("model=l2_logistic", "strategy=dynamic_unc", {"choices.features": "ngrams", "model.C": 2}),
    ],
)
def test_new_words_change_what_they_name_and_nothing_else(earlier, words, expected):
    settings = changed(stored(*earlier.split()), words.split(), None)
    tree = from_stored(to_stored(settings, None), None).tree()
    assert {key: tree[key.split(".")[0]][key.split(".")[1]] for key in expected} == expected
    Builder(for_kind(settings, "text"))("features")


def test_sizes_stay_numbers_and_a_key_can_be_taken_out():
    settings = changed(stored("cost=study_sraa"), ["~model.balanced"], None)
    build = Builder(from_stored(json.loads(json.dumps(to_stored(settings, None))), None))
    assert (build("cost").sizes.tolist(), build("model").balanced) == ([10, 25, 50, 75, 100], False)


def test_an_edit_to_ones_own_option_counts_once_it_is_named_again(tmp_path):
    (tmp_path / "cost").mkdir()
    (file := tmp_path / "cost/mine.yaml").write_text("defaults: [reading, _self_]\nper_word: 1\n")
    tree = stored("cost=mine", config_dir=tmp_path)
    file.write_text("defaults: [reading, _self_]\nper_word: 2\n")
    found = [changed(tree, words, tmp_path).components["cost"]["per_word"] for words in ([], ["seed=1"], ["cost=mine"])]
    assert found == [1, 1, 2]


def test_a_stored_choice_cannot_lead_out_of_the_config_folders():
    tree = stored()
    tree["choices"]["model"] = "../../elsewhere/model"
    with pytest.raises(AalError, match="not the name of an option"):
        from_stored(tree, None)


@pytest.mark.parametrize("name", [name for name in json.loads(CONF_1.read_text()) if name.count("/") == 1])
def test_a_released_options_keys_still_build_and_each_of_its_keys_can_be_set(name, tmp_path):
    group, option = name.removesuffix(".yaml").split("/")
    words = [f"{group}={option}", *(["dataset.path=x"] if option == "file" else [])]
    for file, text in json.loads(CONF_1.read_text()).items():
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text(text)
    released, today = compose_tree(words, None, conf=tmp_path), compose(words)
    assert group == "experiment" or released[group].keys() <= today.components[group].keys()
    if group not in ("experiment", "device"):
        node = released[group] | {"_target_": today.components[group]["_target_"]}  # Which is not public.
        Builder(replace(today, components=today.components | {group: node}))(group)


@pytest.mark.parametrize("strategy", ["stream_recommended", "uncertainty model=naive_bayes features=lsa"])
def test_the_stemmer_reaches_whatever_reads_the_documents(strategy):
    settings = for_kind(compose([*f"strategy={strategy}".split(), "dataset=demo", "features.stemmer=german"]), "text")
    assert Builder(settings).reducer().tfidf.ngrams.tokenizer.stemmer == "german"


@pytest.mark.parametrize(
    "words, kind, message",
    [
        ("strategy=stream_recommended features.min_documents=2", "text", "features.min_documents would have no effect"),
        ("features.stemmer=german", "table", "features.stemmer would have no effect"),
        ("cost.per_word=1", "table", "cost.per_word would have no effect"),
        ("features=lsa", "table", "Use features=numeric"),
        ("strategy.subsample=9", "table", "no first words"),
    ],
)
def test_what_is_typed_is_used_or_refused(words, kind, message):
    with pytest.raises(AalError, match=message):
        for_kind(compose(words.split()), kind)
