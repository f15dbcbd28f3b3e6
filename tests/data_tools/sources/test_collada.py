import numpy as np
import pytest

from data_tools.sources.mesh_folder import list_folder
from tests.data_tools.sources.mesh_checks import assert_bounds, assert_sheet, read, uv_at
from tests.fixtures import assert_is_marked_chair, marked_chair, png, write_files

CORNERS = "0 0 0  2 0 0  2 1 0  0 1 0"
INSTANCE = '<instance_geometry url="#g"/>'
PAINTED = """<instance_geometry url="#g"><bind_material><technique_common><instance_material symbol="s" target="#m">
<bind_vertex_input semantic="UV" input_set="1"/></instance_material></technique_common></bind_material>
</instance_geometry>"""


def primitive(tag, body, inputs=""):
    return f'<{tag} material="s"><input semantic="VERTEX" source="#v" offset="0"/>{inputs}{body}</{tag}>'


def source(name, values, params="XYZ", start=0):
    listed = "".join('<param type="float"/>' if p == "_" else f'<param name="{p}" type="float"/>' for p in params)
    accessor = f'<accessor source="#{name}-array" offset="{start}" stride="{len(params)}">{listed}</accessor>'
    array = f'<float_array id="{name}-array">{values}</float_array>'
    return f'<source id="{name}">{array}<technique_common>{accessor}</technique_common></source>'


TRIANGLES, POSITIONS = primitive("triangles", "<p>0 1 2 0 2 3</p>"), source("p", CORNERS)


def dae(primitives=TRIANGLES, sources=POSITIONS, node=INSTANCE, libraries="", asset="", geometry_asset=""):
    return f"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema"><asset>{asset}</asset>{libraries}
    <library_geometries><geometry id="g"><asset>{geometry_asset}</asset><mesh>{sources}
    <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>{primitives}</mesh></geometry>
    </library_geometries><library_visual_scenes><visual_scene id="empty"/>
    <visual_scene id="s"><node id="n">{node}</node></visual_scene></library_visual_scenes>
    <scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


NORMALS = '<input semantic="NORMAL" source="#p" offset="2"/>'
SPELLINGS = {
    "polylist": dae(primitive("polylist", "<vcount>4</vcount><p>0 7 0 1 7 0 2 7 0 3 7 0</p>", NORMALS)),
    "polygons": dae(primitive("polygons", "<p>0 1 2</p><p>0 2 3</p>")),
    "strips": dae(primitive("tristrips", "<p>1 2 0 3</p>")),
    "fans": dae(primitive("trifans", "<p>0 1 2</p><p>0 2 3</p>")),
    "lines and nothing": dae(primitive("linestrips", "<p>0 1</p>") + primitive("triangles", "") + TRIANGLES),
    "accessor": dae(sources=source("p", "9 9 " + "7 " + CORNERS.replace("  ", " 7 "), "_XYZ", start=2)),
    "centimetres": dae(sources=source("p", "0 0 0 200 0 0 200 100 0 0 100 0"), asset='<unit meter="0.01"/>'),
    "z up": dae(sources=source("p", "0 0 0 2 0 0 2 0 1 0 0 1"), asset="<up_axis>\n Z_UP </up_axis>"),
    "x up": dae(sources=source("p", "0 0 0 0 -2 0 1 -2 0 1 0 0"), asset="<up_axis>X_UP</up_axis>"),
    "own units": dae(asset='<unit meter="0.0254"/>', geometry_asset='<unit meter="1"/>'),
    "library node": dae(
        node='<translate>-1 0 0</translate><instance_node url="#inner"/>',
        libraries=f'<library_nodes><node><scale>9 9 9</scale><node id="inner"><translate>1 0 0</translate>'
        f"<node>{INSTANCE}</node></node></node></library_nodes>",
    ),
    "version 1.5": dae().replace("2005/11", "2008/03"),
    "no scene": dae().replace('<visual_scene id="empty"/>', "").replace('<instance_visual_scene url="#s"/>', ""),
    "utf-16": ('<?xml version="1.0" encoding="UTF-16"?>' + dae()).encode("utf-16"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_sheet(tmp_path, spelling):
    mesh, notes = read(tmp_path, {"a.dae": SPELLINGS[spelling]})
    assert_sheet(mesh, 2, (0, 0, 0), (2, 1, 0))
    assert not notes


def test_a_polygon_may_have_a_hole(tmp_path):
    sources = source("p", f"{CORNERS}  0.5 0.25 0  0.5 0.75 0  1.5 0.75 0  1.5 0.25 0")
    text = dae(primitive("polygons", "<ph><p>0 1 2 3</p><h>4 5 6 7</h></ph><p>4 7 6</p>"), sources)
    assert_sheet(read(tmp_path, {"a.dae": text})[0], 1.75, (0, 0, 0), (2, 1, 0))


@pytest.mark.parametrize(
    ("transforms", "low", "high"),
    [
        ("<translate>5 0 0</translate><rotate>0 0 3 90</rotate><scale>2 1 1</scale>", (4, 0, 0), (5, 4, 0)),
        ("<matrix>0 1 0 7  1 0 0 0  0 0 1 0  0 0 0 1</matrix>", (7, 0, 0), (8, 2, 0)),
        ("<lookat>5 0 0  0 0 0  0 2 0</lookat>", (5, 0, -2), (5, 1, 0)),
        ("<skew>45  0 1 0  1 0 0</skew>", (0, 0, 0), (3, 1, 0)),
        (f"<node><translate>0 0 4</translate>{INSTANCE}</node>", (0, 0, 0), (2, 1, 4)),
        ('<asset><unit meter="0.01"/></asset><translate>300 0 0</translate>', (3, 0, 0), (5, 1, 0)),
    ],
)
def test_transforms(tmp_path, transforms, low, high):
    assert_bounds(read(tmp_path, {"a.dae": dae(node=transforms + INSTANCE)})[0], low, high)


def material(diffuse, parameters="", image="<init_from>maps/red%20oak.png</init_from>"):
    return f"""<library_images><image id="i">{image}</image></library_images>
    <library_effects><effect id="e"><profile_COMMON>{parameters}<technique><phong><diffuse>{diffuse}</diffuse></phong>
    </technique></profile_COMMON></effect></library_effects>
    <library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>"""


SAMPLER = '<texture texture="sampler" texcoord="UV"/>'
TEXTURES = {
    "1.4": material(
        SAMPLER,
        '<newparam sid="surface"><surface><init_from>i</init_from></surface></newparam>'
        '<newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>',
    ),
    "1.5": material(
        SAMPLER,
        '<newparam sid="sampler"><sampler2D><instance_image url="#i"/></sampler2D></newparam>',
        "<init_from><ref>file:///C:/maps/red%20oak.png</ref></init_from>",
    ),
    "embedded": material('<texture texture="i" texcoord="UV"/>', image=f"<data>{png((200, 0, 0)).hex()}</data>"),
}


@pytest.mark.parametrize("spelling", TEXTURES)
def test_a_texture_takes_the_set_of_coordinates_that_is_bound_to_it(tmp_path, spelling):
    inputs = "".join(f'<input semantic="TEXCOORD" source="#uv{n}" offset="0" set="{n}"/>' for n in (0, 1))
    sources = POSITIONS + source("uv0", "0 " * 8, "ST") + source("uv1", "0 0 0 0 3 4 0 0", "ST")
    text = dae(primitive("triangles", "<p>0 1 2 0 2 3</p>", inputs), sources, PAINTED, TEXTURES[spelling])
    mesh, notes = read(tmp_path, {"a.dae": text, "maps/red oak.png": png((200, 0, 0))})
    assert mesh.materials[0].texture[0, 0, 0] == 200 and uv_at(mesh, (2, 1, 0)).tolist() == [3, 4] and not notes


def test_a_colour_is_read_and_a_bad_material_or_triangle_costs_only_itself(tmp_path):
    mesh, _ = read(tmp_path, {"a.dae": dae(node=PAINTED, libraries=material("<color>0 0.5 1 1</color>"))})
    assert mesh.materials[0].colour == (0, 0.5, 1)
    mesh, notes = read(tmp_path, {"a.dae": dae(primitive("triangles", "<p>0 1 2 0 1 9 0 2 3</p>"), node=PAINTED)})
    assert_sheet(mesh, 2, (0, 0, 0), (2, 1, 0))
    assert "material #m" in notes and "1 of its 3 triangles" in notes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (dae(node=f'{INSTANCE}<instance_node url="legs.dae#n"/>'), "another file"),
        (dae(node=f'{INSTANCE}<instance_node url="#n"/>'), "contains itself"),
        (dae(node=f'{INSTANCE}<instance_geometry url="#gone"/>'), "#gone"),
        (dae(node=f'{INSTANCE}<instance_controller url="#c"/>'), "skinned"),
        (dae(asset='<unit meter="0"/>'), "unit"),
        (dae()[:-20], "XML"),
        ('<!DOCTYPE a [<!ENTITY b "c">]>' + dae(), "entities"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_whole_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, {"a.dae": text})


@pytest.mark.parametrize("stated", [{}, {"units": "cm"}, {"units": "mm", "up": "+z", "front": "-y"}])
def test_a_catalogue_does_not_apply_a_files_own_units_and_axes_twice(tmp_path, stated):
    chair = marked_chair()
    sources = source("p", " ".join(map(str, np.ravel(chair.vertices[:, (0, 2, 1)] * (100, -100, 100)))))
    triangles = primitive("triangles", f"<p>{' '.join(map(str, chair.faces.ravel()))}</p>")
    write_files(tmp_path, {"chair/a.dae": dae(triangles, sources, asset='<unit meter="0.01"/><up_axis>Z_UP</up_axis>')})
    assert_is_marked_chair(list_folder(tmp_path, stated)[0].load())
