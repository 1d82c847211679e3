"""Reads a .wbt world, and refuses what the Webots reference manual does not define. It shares nothing with odrace."""

import re

POSE = {"translation": 3, "rotation": 4}
SOLID = {**POSE, "children": [dict], "name": str, "boundingObject": dict, "contactMaterial": str}
CONTROLLED = {"controller": str, "controllerArgs": [str], "window": str, "supervisor": bool, "synchronization": bool}
LIGHT = {"ambientIntensity": 1, "intensity": 1}
# A number stands for that many floats, `dict` for a node, and a list for a field with many values.
NODES = {
    "WorldInfo": {"title": str, "basicTimeStep": 1, "coordinateSystem": str, "contactProperties": [dict]},
    "ContactProperties": {"material1": str, "material2": str, "coulombFriction": [1], "bounce": 1},
    "Viewpoint": {"orientation": 4, "position": 3},
    "Background": {"skyColor": [3]},
    "DirectionalLight": {**LIGHT, "direction": 3},
    "PointLight": {**LIGHT, "location": 3, "attenuation": 3},
    "Pose": {**POSE, "children": [dict]},
    "Solid": SOLID,
    "Robot": {**SOLID, **CONTROLLED},
    "E-puck": {**POSE, **CONTROLLED, "name": str, "version": str},
    "Shape": {"appearance": dict, "geometry": dict},
    "PBRAppearance": {"baseColor": 3, "roughness": 1, "metalness": 1},
    "Plane": {"size": 2},
    "Box": {"size": 3},
    "Cylinder": {"radius": 1, "height": 1},
    "Sphere": {"radius": 1, "subdivision": 1},
}


def parse(text):
    """The top-level nodes, each a dict of its fields, its `type` and any `DEF` name."""
    assert re.match(r"#VRML_SIM R20\d\d[ab] utf8\n", text), "no header"
    tokens = [token for token in re.findall(r'"[^"]*"|#.*|[][{}]|[^][{}\s,]+', text) if token[0] != "#"][::-1]
    protos, nodes = [], []
    while tokens[-1] == "EXTERNPROTO":
        tokens.pop()
        protos.append(_value(tokens, str).rsplit("/", 1)[-1])
    while tokens:
        nodes.append(_node(tokens))
    assert "E-puck.proto" in protos, "E-puck is not declared"
    assert [node["type"] for node in nodes[:2]] == ["WorldInfo", "Viewpoint"]
    names = [node["name"] for node in nodes if "name" in node]
    assert len(names) == len(set(names)), "sibling solids need unique names"
    return nodes


def _node(tokens):
    node = {}
    if tokens[-1] == "DEF":
        _, node["DEF"] = tokens.pop(), tokens.pop()
    node["type"] = tokens.pop()
    assert tokens.pop() == "{"
    while (field := tokens.pop()) != "}":
        assert field in NODES[node["type"]], f"{node['type']} has no field {field}"
        node[field] = _value(tokens, NODES[node["type"]][field])
    return node


def _value(tokens, kind):
    if kind is dict:
        return _node(tokens)
    if kind is str:
        return re.fullmatch(r'"(.*)"', tokens.pop())[1]
    if kind is bool:
        return {"TRUE": True, "FALSE": False}[tokens.pop()]
    if isinstance(kind, int):
        numbers = [float(tokens.pop()) for _ in range(kind)]
        return numbers if kind > 1 else numbers[0]
    assert tokens.pop() == "["
    values = []
    while tokens[-1] != "]":
        values.append(_value(tokens, kind[0]))
    tokens.pop()
    return values
