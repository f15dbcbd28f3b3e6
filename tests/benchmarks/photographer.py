"""Panoramas, walks and loose photos of generated rooms, with their truth, as a user's files."""

import json
from dataclasses import asdict

import numpy as np
import shapely
from PIL import Image

from data_tools.frames import Camera
from data_tools.render.cameras import Scout, Viewpoint, camera_pose
from data_tools.render.stage import Stage
from data_tools.render.surfaces import Surfaces
from data_tools.render.view import shade
from data_tools.seeding import Random
from data_tools.taxonomy import ALL_CLASSES
from f3dkit.scene.panorama import panorama_camera, rays_through

OPENGL = np.diag([1.0, -1, -1, 1])
UP = np.array([0, 1.0, 0])
SHOWN_SHARE = 500 / (640 * 480)  # of some photo, for an object to count


class Equirectangular(Camera):
    def rays(self):
        return rays_through(self, np.dstack(np.indices((self.height, self.width))[::-1]) + 0.5).astype(np.float32)


class Photographer:
    def __init__(self, house, library):
        self.info, self.room, self.stage = house.info, house.info.rooms[0], Stage(house, library.mesh)
        self.surfaces, self.scout = Surfaces(self.stage), Scout(self.stage, self.room)
        self.categories = [library.infos[own.model_id].class_among(ALL_CLASSES) for own in self.info.placements]
        self.floor, rng = shapely.Polygon(self.room.outline_xz_m), Random("places", self.info.id)
        places = (self.scout.random_position(0, rng) for _ in range(400))
        self.places = np.array([own for own in places if all(self.scout.is_free(own + y * UP) for y in (0.5, 1.4))])

    def panorama(self, folder, width=1536):
        """From a tripod, somewhere about the middle."""
        rng = Random("panorama", self.info.id)
        clearance_m = shapely.distance(self.floor.exterior, shapely.points(self.places[:, ::2]))
        place = self.places[rng.choice(np.flatnonzero(clearance_m >= 0.6 * clearance_m.max()))]
        pose = camera_pose(place + rng.uniform(1.2, 1.6) * UP, rng.uniform(0, 2 * np.pi), 0, 0)
        self._write(folder, Equirectangular(**asdict(panorama_camera(width, width // 2))), [pose])

    def round(self, folder, count, lens_deg, width=640):
        """Once round the room, looking across it."""
        rng, poses = Random("round", self.info.id, count), []
        camera = Camera.centred(width, width * 3 // 4, width / 2 / np.tan(np.radians(lens_deg / 2)))
        low, high = np.reshape(self.floor.bounds, (2, 2))
        for angle in rng.uniform(0, 2 * np.pi) + np.arange(count) * 2 * np.pi / count:
            wanted = (low + high) / 2 + (high - low) * rng.uniform(0.25, 0.4) * (np.sin(angle), np.cos(angle))
            nearest_first = self.places[np.argsort(np.linalg.norm(self.places[:, ::2] - wanted, axis=1))]
            for place in nearest_first[:40]:
                heading, tilt, roll = np.radians(rng.normal((180, 14, 0), (12, 7, 1.5)))
                pose = camera_pose(place + rng.uniform(1.35, 1.6) * UP, angle + heading, tilt, roll)
                if (self.scout.preview(Viewpoint(camera, pose))[1] < 0.7).mean() < 0.15:
                    break
            poses.append(pose)
        self._write(folder, camera, poses)

    def _write(self, folder, camera, poses):
        (folder / "depth").mkdir(parents=True, exist_ok=True)
        frames, shares = [], np.zeros(len(self.categories) + 1)
        for number, pose in enumerate(poses):
            hits = self.stage.caster.first_hits(*camera.world_rays(pose))
            maps = self.stage.maps(camera, pose, hits)
            rng = Random("shading", self.info.id, number)
            image = shade(self.stage, self.surfaces, self.info.lights, camera, pose, hits, maps, rng)
            photo, depth = f"{number:02}.jpg", f"depth/{number:02}.png"
            Image.fromarray(image).save(folder / photo, quality=90)
            Image.fromarray(np.rint(1000 * maps.depth_m[1::2, 1::2]).astype(np.uint16)).save(folder / depth)
            shares = np.maximum(shares, np.bincount(maps.instance.ravel(), minlength=len(shares)) / maps.instance.size)
            frames.append({"file_path": photo, "depth_file_path": depth, "transform_matrix": (pose @ OPENGL).tolist()})
        lens = dict(zip(("w", "h", "fl_x", "fl_y", "cx", "cy"), asdict(camera).values(), strict=True))
        (folder / "transforms.json").write_text(json.dumps(lens | {"frames": frames}))
        objects = [
            own.model_dump(include={"rotation_wxyz", "centre_m", "size_m"})
            | {"category": category, "counts": bool(share >= SHOWN_SHARE and self._is_in_room(own.centre_m))}
            for own, category, share in zip(self.info.placements, self.categories, shares[1:], strict=True)
            if category in ALL_CLASSES
        ]
        truth = {"room": self.room.model_dump(), "objects": objects, "poses": np.array(poses).tolist()}
        (folder / "truth.json").write_text(json.dumps(truth))

    def _is_in_room(self, centre_m):
        return self.room.distance_m(centre_m) < 0.2
