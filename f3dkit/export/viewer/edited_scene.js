// The scene's JSON with the user's edits, as `zoomed` and `Scene.with_objects` would make it in Python.

/** `npzName` is the file that holds the original's arrays and photo. The result names it, for `Scene.load`. */
export function editedScene(original, { deleted, scale }, npzName) {
  const scaled = (lengths) => (Array.isArray(lengths) ? lengths.map(scaled) : lengths && lengths * scale);
  const withScaled = (fields, names) => {
    const present = names.filter((name) => name in fields);
    return { ...fields, ...Object.fromEntries(present.map((name) => [name, scaled(fields[name])])) };
  };
  const kept = [...original.objects.keys()].filter((index) => !deleted.includes(index));
  const objects = kept.map((index) => {
    const object = withScaled(original.objects[index], ["translation", "size", "distance_interval", "size_interval"]);
    return withSupportAmong(object, kept);
  });
  const { room, planes, views } = original;
  const movedPose = (pose) => pose.map((row, number) => (number < 3 ? row.with(3, row[3] * scale) : row));
  return {
    ...original,
    objects,
    planes: planes.map((plane) => withScaled(plane, ["distance", "ends"])),
    room: room && { ...withScaled(room, ["outline", "height"]), area: room.area && room.area * scale ** 2 },
    views: views?.map((view) => ({ ...view, T_scene_camera: movedPose(view.T_scene_camera) })),
    edited_from: { file: npzName },
  };
}

/** What stood on a deleted object has no support. */
function withSupportAmong(object, kept) {
  if (object.support?.on !== "object") return object;
  const index = kept.indexOf(object.support.index);
  return { ...object, support: index < 0 ? undefined : { on: "object", index } };
}
