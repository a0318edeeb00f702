"""Photos, from folders and from columns of paths."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image

import aal
from aal.cli.main import main
from aal.features.image_model import ImageModel
from aal.io.source import File
from aal.items import pictures
from aal.records import NO_PHOTO
from tests.helpers import accuracy, answer_all, photos, read_csv, simulate, write_csv


def test_a_learner_encodes_only_what_it_needs_and_nothing_twice(tmp_path, image_model, monkeypatch):
    paths, names = photos(tmp_path, 300, seed=1)
    encoded, square = [], ImageModel._square
    monkeypatch.setattr(ImageModel, "_square", lambda self, path: encoded.append(path) or square(self, path))
    learner = aal.pool_learner(paths, ["red", "green", "blue"], image_model)
    answer_all(learner, names, 8)
    assert 32 < len(encoded) < 150
    assert accuracy(learner, paths, names) == 1
    learner.checkpoint(tmp_path / "c.aal")
    assert aal.resume(tmp_path / "c.aal").ask() == learner.ask()
    assert len(encoded) == len(set(encoded)) == 300


def test_a_simulations_model_holds_its_image_model_and_passes_over_a_bad_file(tmp_path, image_model):
    photos(tmp_path / "shots", 30)
    own = shutil.copytree(image_model[0].partition("=")[2], tmp_path / "own")
    data = "dataset=file", f"dataset.path={tmp_path / 'shots'}", "strategy=recommended", "budget=6"
    simulate(tmp_path, *data, "features=photos", f"features.name={own}", image_model[1])
    shutil.rmtree(own)
    _, names = photos(tmp_path / "new", 6, in_class_folders=False, seed=2)
    (tmp_path / "new/broken.jpg").write_bytes(b"no photo")
    assert main(["predict", str(tmp_path / "model.aal"), str(tmp_path / "new"), "--out", str(tmp_path / "o.csv")]) == 0
    assert [row["aal_prediction"] for row in read_csv(tmp_path / "o.csv")] == [*names, ""]
    with pytest.raises(aal.AalError, match="no light one"):
        aal.load_model(tmp_path / "model.aal").light()


def test_paths_start_at_their_file_and_bad_ones_are_reported(tmp_path, monkeypatch, caplog):
    caplog.set_level("INFO")
    monkeypatch.setattr(pictures, "MAX_PIXELS", 10_000)
    paths, names = photos(tmp_path / "data/img", 6, in_class_folders=False)
    Image.new("RGB", (200, 200)).save(tmp_path / "data/img/huge.png")
    Image.open(paths[0]).resize((90, 90)).save(cut := tmp_path / "data/img/cut.jpg")
    cut.write_bytes(cut.read_bytes()[:-200])
    bad = [["img/huge.png", "red"], ["img/cut.jpg", "red"], ["img/gone.png", "red"], ["", "red"]]
    rows = [["picture", "colour"], *([f"img/{path.name}", name] for path, name in zip(paths, names, strict=True)), *bad]
    dataset = File(str(write_csv(tmp_path / "data/in.csv", rows))).load()
    assert dataset.items == [*paths, *[NO_PHOTO] * 4] and (dataset.targets[6:] == -1).all()
    assert all(words in caplog.text for words in ("huge.png has over", "cut.jpg is damaged", "gone.png is not there"))


def test_copies_share_an_answer_and_a_missing_photo_is_never_asked_about(tmp_path, image_model):
    paths, names = photos(tmp_path, 4)
    learner = aal.pool_learner(
        [*paths, tmp_path / "gone.png", shutil.copy(paths[0], tmp_path / "copy.png")], (), image_model
    )
    answer_all(learner, names, 4)
    assert (learner.ask(), learner.completed_labels()) == (None, [*names, None, names[0]])


def turned_on_its_side(path):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "Secret camera"  # To be turned a quarter to the right.
    stored = Image.new("RGB", (40, 20), "white")
    stored.paste("black", (0, 0, 20, 20))
    stored.save(path, "JPEG", exif=exif)


@pytest.mark.parametrize(
    "write",
    [
        turned_on_its_side,
        lambda path: Image.fromarray(np.repeat([0, 255], 400).reshape(40, 20).astype(np.uint16) * 200).save(
            path, "PNG"
        ),
        lambda path: Image.fromarray(np.repeat(np.uint8([[0, 255], [0, 0]]), 400, axis=0).reshape(40, 20, 2)).save(
            path, "PNG"
        ),
    ],
    ids=["turned", "16 bits", "transparent"],
)
def test_a_photo_is_shown_as_a_viewer_shows_it(tmp_path, write):
    write(tmp_path / "a.png")
    shown = Image.open(io.BytesIO(content := pictures.as_jpeg(tmp_path / "a.png", 100))).convert("L")
    assert shown.size == (20, 40) and shown.getpixel((10, 5)) < 20 and shown.getpixel((10, 35)) > 235
    assert b"Secret" not in content


@pytest.mark.parametrize(
    "settings, remedy", [(["strategy=dynamic_unc"], "strategy=uncertainty"), (["features=lsa"], "features=photos")]
)
def test_a_senseless_pairing_names_a_good_one(tmp_path, settings, remedy):
    with pytest.raises(aal.AalError, match=remedy):
        aal.pool_learner(photos(tmp_path, 3)[0], overrides=settings)


def test_a_stream_refuses_them(tmp_path):
    with pytest.raises(aal.AalError, match="strategy=recommended"):
        aal.stream_learner().wants(tmp_path / "a.png")


def test_one_photo_is_classified_and_an_output_leads_to_its_photos_from_anywhere(tmp_path, image_model, serve):
    paths, names = photos(tmp_path / "shots", 6)
    serve("label", "shots", "--workspace", "w", "logger=none", *image_model).stop()
    model, out = str(tmp_path / "m.aal"), tmp_path / "far/away/labels.csv"
    for table in (out, tmp_path / "shots/labels.csv", tmp_path / "shots/labels.csv", tmp_path / "beside.csv"):
        assert main(["export", str(tmp_path / "w"), "--out", str(table), "--model", model]) == 0
        assert sorted(path.resolve() for path in File(str(table)).load().items) == sorted(paths)
    assert "aal_photo" not in read_csv(tmp_path / "beside.csv")[0]
    assert main(["export", str(tmp_path / "w"), "--model", str(paths[0])]) == 2
    assert main(["predict", model, str(paths[1]), "--out", str(one := out.with_name("one.csv"))]) == 0
    assert [(row["aal_prediction"], row["aal_photo"]) for row in read_csv(one)] == [(names[1], str(paths[1]))]
