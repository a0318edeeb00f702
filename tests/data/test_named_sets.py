import io
import tarfile

import numpy as np
import pytest
import yaml

from aal import AalError, conformance
from aal.config.build import Builder
from aal.config.compose import compose
from aal.config.settings import CONF
from aal.data.imdb import Imdb
from aal.data.splits import CrossValidation, Holdout
from aal.data.usenet import Newsgroups, Sraa
from aal.records import Dataset


def archive(path, members):
    with tarfile.open(path, "w:gz") as tar:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    return str(path)


@pytest.mark.parametrize(
    "name, file, count, classes, smallest",
    [
        ("imdb", "aclImdb_v1.tar.gz", 50_000, 2, 25_000),
        ("newsgroups", "20news-bydate.tar.gz", 18_846, 20, 628),
        ("banking77", "banking77/train.csv", 13_083, 77, 75),
        ("agnews", "noisy-agnews/samples10000valMed.csv", 10_000, 4, 2_463),
        ("clinc", "clinc/data_imbalanced.json", 15_025, 150, 55),
        ("stance", "stance.csv", 2_299, 3, 441),
        ("screening", "screening/Kitchenham_2010.csv.gz", 1_704, 2, 45),
        ("suite/bannach", "screening/Bannach-Brown_2019.csv.gz", 1_993, 2, 280),
        ("suite/agnews", "noisy-agnews/samples10000valMed.csv", 10_000, 4, 2_463),
        ("thyroid", "ann-train.data", 7_200, 3, 166),
        ("pageblocks", "page-blocks.data.Z", 5_473, 5, 28),
        ("ecoli", "ecoli.data", 336, 8, 2),
        ("electricity", "electricity.zip", 45_312, 2, 19_237),
    ],
)
def test_real_sets_have_their_published_sizes(real_data, name, file, count, classes, smallest):
    real_data(file)
    dataset = Builder(compose([f"dataset={name}"]))("dataset").load()
    assert (len(dataset.items), len(dataset.classes), np.bincount(dataset.targets).min()) == (count, classes, smallest)
    conformance.check("dataset", name)


@pytest.mark.parametrize(
    "name, file", [("reviews", "CustomerReviewData.zip"), ("sraa", "sraa-sample.tar.gz"), ("file", "segment.csv.zip")]
)
def test_a_local_copy_conforms(real_data, name, file):
    conformance.check("dataset", name, overrides=[f"dataset.path='{real_data(file)}'"])


def test_goemotions_has_its_published_sizes(real_data):
    real_data("goemotions/train.tsv")
    dataset = Builder(compose(["dataset=goemotions"]))("dataset").load()
    train = dataset.tag_sets[dataset.targets[~dataset.is_test]]
    assert (train.shape, dataset.is_test.sum()) == ((43_410, 28), 5_427)
    assert [train[:, dataset.classes.index(name)].sum() for name in ("neutral", "grief")] == [14_219, 77]


def test_sraa_as_published_keeps_subject_and_body(tmp_path):
    groups = ("realauto", "simauto", "realaviation", "simaviation")
    post = "Newsgroups: rec.{}\nSubject: Caf\xe9\nFrom: someone\n\nFirst.\n\nSecond."
    members = {f"sraa/{group}/1": post.format(group).encode("latin-1") for group in groups}
    dataset = Sraa(archive(tmp_path / "sraa.tar.gz", members)).load()
    assert dataset.items == ["Café\n\nFirst.\n\nSecond."] * 4
    assert [dataset.classes[target] for target in dataset.targets] == ["auto", "aviation", "auto", "aviation"]


def test_imdb_skips_side_files_and_mends_line_breaks(tmp_path):
    names = ("train/pos/1_9.txt", "test/neg/2_1.txt", "train/unsup/3_0.txt", "train/urls_pos.txt")
    dataset = Imdb(archive(tmp_path / "i.tar.gz", {f"aclImdb/{name}": b"a<br />b" for name in names})).load()
    assert (dataset.items, dataset.targets.tolist(), dataset.is_test.tolist()) == (["a\nb"] * 2, [0, 1], [True, False])


def test_some_newsgroups_only(real_data):
    real_data("20news-bydate.tar.gz")
    assert Newsgroups(groups=["sci.space", "sci.med"]).load().classes == ("sci.med", "sci.space")


def test_a_missing_or_truncated_archive(tmp_path):
    path = tmp_path / "i.tar.gz"
    with pytest.raises(AalError, match="no file"):
        Imdb(str(path)).load()
    archive(path, {f"train/pos/{number}.txt": b"text %d" % number for number in range(200)})
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(AalError, match="cut off"):
        Imdb(str(path)).load()


@pytest.mark.parametrize("splitter", [Holdout(0.7), CrossValidation(2), CrossValidation(10)])
def test_identical_documents_never_straddle_a_split(splitter):
    dataset = Dataset([f"text {number % 40}" for number in range(120)], np.arange(120) % 2, ("a", "b"), "")
    for trial in range(3):
        split = splitter.split(dataset, 0, trial)
        assert not set(split.train % 40) & set(split.test % 40)
        assert len(split.train) + len(split.test) == 120


def test_the_folds_test_every_item_once():
    dataset = Dataset(np.arange(50.0)[:, None], np.arange(50) % 3, ("a", "b", "c"), "")
    tested = np.concatenate([CrossValidation(10).split(dataset, 0, trial).test for trial in range(10)])
    assert sorted(tested) == list(range(50))


def test_goemotions_as_a_few_classes_keeps_the_comments_with_one_tag(real_data):
    real_data("goemotions/train.tsv")
    dataset = Builder(compose(["dataset=suite/emotions"]))("dataset").load()
    assert np.bincount(dataset.targets[~dataset.is_test]).tolist() == [2_710, 1_451, 1_025, 817, 586, 389]


def test_the_suite_has_ten_tasks_and_one_student_for_every_strategy():
    swept = yaml.safe_load((CONF / "experiment/suite.yaml").read_text())["hydra"]["sweeper"]["params"]
    tasks = sorted(f"suite/{file.stem}" for file in (CONF / "dataset/suite").iterdir())
    assert sorted(swept["dataset"].split(",")) == tasks and len(tasks) == 10
    trees = [
        compose(["experiment=suite", f"dataset={tasks[0]}", f"strategy={it}"]).tree() for it in ("recommended", "badge")
    ]
    assert {key for key in trees[0] if trees[0][key] != trees[1][key]} <= {
        "strategy",
        "view",
        "neutrality",
        "choices",
        "overrides",
    }
