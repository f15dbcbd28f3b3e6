import pytest

from data_tools.taxonomy import ALL_CLASSES, MISFIT, PAPER_CLASSES, TAXONOMY, category_by_size, class_named, classify


def test_every_name_and_synonym_means_its_own_class():
    for row in TAXONOMY.values():
        assert not row.kin or row.kin in TAXONOMY
        for spelling in (row.name, *row.synonyms):
            assert class_named(spelling.upper()) == classify(spelling, "", ALL_CLASSES) == row.name


@pytest.mark.parametrize(
    ("category", "description", "expected"),
    [
        ("other", "Desk lamp", "lamp"),
        ("other", "TV stand", "cabinet"),
        ("other", "Dresser with mirror", "dresser"),
        ("other", "Bookcase / jewelry Armoire", "bookshelf"),
        ("other", "Toilet brush", "other"),
        ("other", "Electric water heater", "other"),
        ("night_stand", "", "nightstand"),
        ("kitchen cabinets", "", "cabinet"),
        ("cabinet", "wardrobe_cabinet", "wardrobe"),
        ("chair", "bar_stool", "stool"),
        ("counter", "with_sink", "counter"),
        ("pillow", "bed_pillow", "pillow"),
        ("clutter", "chest_of_drawers", "dresser"),
        ("clutter", "bed_throw", "clutter"),
        ("armchair", "", "chair"),
    ],
)
def test_names_map_to_the_whole_taxonomy_and_leave_the_papers_classes_alone(category, description, expected):
    assert classify(category, description, ALL_CLASSES) == expected
    assert classify(category, description, PAPER_CLASSES) == category


def test_an_added_class_takes_only_its_own():
    classes = (*PAPER_CLASSES, "wardrobe", "piano")
    found = [classify("other", name, classes) for name in ("Armoire", "Upright piano", "Baby bed", "Lamp")]
    assert found == ["wardrobe", "piano", "other", "other"]


@pytest.mark.parametrize(
    ("name", "size_m", "expected"),
    [
        ("Ficus", (0.4, 0.8, 0.4), "plant"),
        ("Ficus", (2.8, 5, 2.8), MISFIT),
        ("Seat Leon", (1.9, 1.5, 4.2), MISFIT),
        ("Lower cabinet", (0.6, 0.88, 0.61), "counter"),
        ("Lower cabinet", (1.6, 0.88, 0.4), "cabinet"),
        ("Closet", (0.8, 0.9, 0.4), MISFIT),
        ("Bath", (0.75, 0.55, 1.7), "bathtub"),
        ("Baby bed", (0.6, 0.8, 1.2), "bed"),
    ],
)
def test_size_decides_between_classes_or_against_all(name, size_m, expected):
    category = category_by_size(name, size_m)
    assert classify(category, name, ALL_CLASSES) == expected
    assert classify(category, name, PAPER_CLASSES) not in PAPER_CLASSES
