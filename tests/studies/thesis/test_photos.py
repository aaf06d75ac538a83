"""Reading photos, their features, and the geometry of their boxes."""

import csv
import json
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from grounding.errors import GroundingError
from grounding.runs.study import Runtime
from grounding.studies.thesis.datasets.coco import Coco
from grounding.studies.thesis.datasets.demo import Demo
from grounding.studies.thesis.datasets.flickr import Flickr
from grounding.studies.thesis.datasets.photos import open_image
from grounding.studies.thesis.datasets.user_data import UserFolder, loose_images
from grounding.studies.thesis.datasets.visual_genome import VisualGenome
from grounding.studies.thesis.vision.boxes import coverage, iou, masks, viske
from grounding.studies.thesis.vision.detection import Detr
from grounding.studies.thesis.vision.features import Resnet
from grounding.studies.thesis.vision.store import stored_rows
from grounding.text.sentences import say
from tests.support.files import image

HEADER = "image,caption,target,relation,landmark," + ",".join(
    f"{role}_{edge}" for role in ("target", "landmark") for edge in ("x1", "y1", "x2", "y2")
)


def test_the_eleven_features_match_a_case_worked_by_hand():
    # The boxes are 0.4 by 0.2 and 0.5 by 0.6, and share 0.2 by 0.1.
    target, landmark = (0.1, 0.2, 0.5, 0.4), (0.3, 0.3, 0.8, 0.9)
    expected = [0.25, 0.3, 0.02 / 0.38, 0.25, 0.02 / 0.3, 0.2, 0.4, 0.6, 0.5, 0.08, 0.3]
    assert viske(target, landmark) == pytest.approx(expected)
    assert iou(target, landmark) == pytest.approx(0.02 / 0.36)
    # Apart on both axes, where two negative overlaps would multiply to a positive one.
    assert viske((0.6, 0.6, 1, 1), (0, 0, 0.2, 0.2))[:5] == pytest.approx([-0.7, -0.7, 0, 0, 0])


def test_the_masks_match_a_case_worked_by_hand():
    first, second = np.reshape(masks((1 / 7, 0, 3 / 7, 0.2), (0.9, 0.5, 0.91, 0.51)), (2, 7, 7))
    assert np.argwhere(first).tolist() == [[0, 1], [0, 2], [1, 1], [1, 2]]
    assert np.argwhere(second).tolist() == [[3, 6]]
    assert first.sum() + second.sum() == 5
    assert coverage((1 / 7, 0, 3 / 7, 0.2))[[1, 8]] == pytest.approx([1, 0.4])


def test_a_folder_names_each_image_and_box_that_it_cannot_use(tmp_path):
    image(tmp_path / "images" / "good.jpg")
    cut = image(tmp_path / "cut.jpg")
    cut.write_bytes(cut.read_bytes()[:4000])
    (tmp_path / "text.png").write_text("no image")
    rows = [
        'good,"A cat, asleep.",cat,on,mat,20,10,60,50,0,40,200,100',
        "good,,cat,by,door,20,10,60,50,150,0,230,100",
        "good,,cat,under,sky,20,10,60,50,210,0,230,100",
        *(f"{name},a thing,a,on,b,1,1,5,5,1,1,9,9" for name in ("cut.jpg", "text.png", "gone.jpg")),
    ]
    (tmp_path / "photos.csv").write_text("\n".join([HEADER, *rows]))
    loaded = UserFolder(path=str(tmp_path)).photos()
    (photo,) = loaded.content
    assert photo.captions == [("a", "cat", "asleep")]
    assert [pair[1:] for pair in photo.pairs] == [
        ((0.1, 0.1, 0.3, 0.5), (0, 0.4, 1, 1)),
        ((0.1, 0.1, 0.3, 0.5), (0.75, 0, 1, 1)),
    ]
    assert loaded.problems.named == {
        say("datasets.problems.cut_box"): ["good (cat by door)"],
        say("datasets.problems.empty_box"): ["good (cat under sky)"],
        say("datasets.problems.broken_image"): ["cut.jpg", "text.png"],
        say("datasets.problems.missing_image"): ["gone.jpg"],
    }


def test_an_image_cannot_be_in_two_splits(tmp_path):
    image(tmp_path / "a.png")
    (tmp_path / "t.csv").write_text("image,caption,split\na.png,one,train\na.png,two,test")
    with pytest.raises(GroundingError, match=r"line 3 .* two splits"):
        UserFolder(path=str(tmp_path)).photos()


def test_a_users_photo_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    (photo,) = loose_images(str(image(tmp_path / "phone.jpg", exif=exif))).content
    assert open_image(photo).size == (100, 200)


def test_an_image_of_sixteen_bits_is_named_since_it_is_read_as_nearly_white(tmp_path):
    image(tmp_path / "usual.png")
    Image.fromarray(np.uint16([[0, 1000, 30000]])).save(tmp_path / "deep.png")
    loaded = loose_images(str(tmp_path))
    assert np.asarray(open_image(loaded.content[0]))[0, :, 0].tolist() == [0, 255, 255]
    ((problem, names),) = loaded.problems.named.items()
    assert problem == say("datasets.problems.clipped_image")
    assert names == ["deep.png"]


def test_coco(tmp_path):
    image(tmp_path / "val2017" / "7.jpg")
    (tmp_path / "annotations").mkdir()
    notes = [{"image_id": n, "caption": c} for n, c in ((7, "A dog."), (7, "Two\n"), (9, "x"))]
    files = [{"id": 7, "file_name": "7.jpg"}, {"id": 8, "file_name": "8.jpg"}]
    content = json.dumps({"annotations": notes, "images": files})
    (tmp_path / "annotations" / "captions_val2017.json").write_text(content)
    loaded = Coco(path=str(tmp_path)).photos()
    assert [photo.captions for photo in loaded.content] == [[("a", "dog"), ("two",)]]
    assert list(loaded.problems.named.values()) == [["9"], ["8.jpg"]]


def test_visual_genome_scales_boxes_by_the_size_that_it_records(tmp_path):
    image(tmp_path / "VG_100K_2" / "5.jpg", (40, 20))
    cat, mat = (
        {"name": n, "x": x, "y": 50, "w": 100, "h": 50} for n, x in (("cat", 0), ("mat", 200))
    )
    for name, content in {
        "relationships": {"relationships": [{"subject": cat, "predicate": "ON a", "object": mat}]},
        "image_data": {"width": 400, "height": 200},
        "region_descriptions": {"regions": [{"phrase": "a cat"}]},
    }.items():
        (tmp_path / f"{name}.json").write_text(json.dumps([{"image_id": 5} | content]))
    (photo,) = VisualGenome(path=str(tmp_path)).photos().content
    assert photo.pairs == [(("cat", "on", "mat"), (0, 0.25, 0.25, 0.5), (0.5, 0.25, 0.75, 0.5))]
    assert photo.captions == [("a", "cat")]


def test_flickr_entities_in_its_official_layout(tmp_path):
    def thing(names, *box):
        edges = "".join(
            f"<{e}>{v}</{e}>" for e, v in zip(("xmin", "ymin", "xmax", "ymax"), box, strict=False)
        )
        named = "".join(f"<name>{name}</name>" for name in names)
        return (
            f"<object>{named}{f'<bndbox>{edges}</bndbox>' if box else '<scene>1</scene>'}</object>"
        )

    image(tmp_path / "flickr30k-images" / "1.jpg")
    things = thing("12", 1, 1, 50, 50) + thing("1", 101, 11, 150, 60) + thing("3")
    for name, text in {
        "Annotations/1.xml": f"<a><size><width>200</width><height>100</height></size>{things}</a>",
        "Sentences/1.txt": "[/EN#1/people Two men] stand by [/EN#2/other/scene a wall] .\n"
        "[/EN#1/people Men] and [/EN#2/other a wall]\n[/EN#1/people Men] in [/EN#3/scene town]\n",
        "val.txt": "1\n",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (photo,) = Flickr(path=str(tmp_path)).photos().content
    assert (photo.split, photo.captions[2]) == ("val", ("men", "in", "town"))
    assert photo.pairs == [
        (("two men", "stand by", "a wall"), (0, 0, 0.75, 0.6), (0, 0, 0.25, 0.5))
    ]


def test_the_real_photos_give_the_pairs_that_were_derived_independently(real):
    with real("photos/region_pairs.tsv").open() as file:
        rows = [
            r for r in csv.DictReader(file, delimiter="\t") if r["target_is_first_phrase"] == "1"
        ]
    theirs = Counter((r["id"], *map(float, list(r.values())[-8:])) for r in rows)
    photos = Flickr().photos().content
    assert theirs == Counter((p.id[:-4], *a, *b) for p in photos for _, a, b in p.pairs)


def test_stored_rows_resume_are_mapped_and_outlive_damage(tmp_path):
    asked = []

    def compute(rows):
        asked.append(rows.start)
        if asked == [0, 4]:
            raise KeyboardInterrupt
        return np.float16([[row, -row] for row in rows])

    def stored():
        return stored_rows(Runtime(tmp_path), "key", 10, compute, "test", batch=4)

    with pytest.raises(KeyboardInterrupt):
        stored()
    expected = [[row, -row] for row in range(10)]
    assert stored().tolist() == expected
    assert isinstance(stored(), np.memmap)
    assert asked == [0, 4, 4, 8]
    (path,) = tmp_path.rglob("*.npy")
    path.write_bytes(path.read_bytes()[:-3])
    assert stored().tolist() == expected


def test_features_are_those_of_a_plain_pass_with_cells_row_by_row(resnet):
    import torch
    from transformers import ResNetModel

    def plain(picture):
        pixels = (np.asarray(picture) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        with torch.no_grad():
            return network(torch.tensor(pixels).float().movedim(2, 0)[None]).last_hidden_state[0]

    network, photos = ResNetModel.from_pretrained(resnet), Demo(scenes=30).photos().content
    features, picture = Resnet(name=str(resnet), crop_side=56), open_image(photos[5])
    grid, seen = features.grids(photos, Runtime())[5], plain(picture.resize((224, 224)))
    assert grid[0] == pytest.approx(seen.mean((1, 2)), abs=0.01)
    assert grid[1 + 7 * 1 + 3] == pytest.approx(seen[:, 2:4, 6:8].mean((1, 2)), abs=0.01)
    (crop,) = features.crops([(photos[5], (0.25, 0, 0.75, 0.5))], Runtime())
    assert crop == pytest.approx(plain(picture.crop((28, 0, 84, 56))).mean((1, 2)), abs=0.01)


def test_detr_finds_the_child_that_people_drew_a_box_on(real):
    photos = loose_images(str(real("photos/images/1000268201.jpg"))).content
    ((surest, *_),) = Detr().detect(photos, Runtime())
    assert surest.label == "person"
    assert iou(surest.box, (7 / 375, 151 / 500, 108 / 375, 340 / 500)) > 0.8


def test_a_table_may_give_the_size_that_its_boxes_were_drawn_at_and_may_not_leak(tmp_path):
    (tmp_path / "copy.png").write_bytes(image(tmp_path / "a.png").read_bytes())
    row = ",,cat,on,mat,10,10,100,50,0,0,500,250,500,250,"
    table = [f"{HEADER},width,height,set", f"a.png{row}train", f"copy.png{row}test"]
    (tmp_path / "t.csv").write_text("\n".join(table))
    loaded = UserFolder(path=str(tmp_path)).photos()
    assert loaded.content[0].pairs[0].target_box == (0.02, 0.04, 0.2, 0.2)
    assert [photo.split for photo in loaded.content] == ["train", "unused"]
    assert list(loaded.problems.named.values()) == [["copy.png"]]
