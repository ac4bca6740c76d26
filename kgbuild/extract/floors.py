"""The logit under which a pair of mentions can change nothing, on each of a network's channels."""

import numpy as np

from kgbuild.extract import references, spells
from kgbuild.models.architecture import ENDED, SAME, VALUE_CHANNELS
from kgbuild.models.folder import Model

FLOOR = 0.05  # shards keep every finding down to this confidence, for later thresholds


def floors_of(model: Model) -> np.ndarray:
    """(outputs, 1, 1)"""
    calibration = model.manifest.calibration
    floors = {name: calibration.logit(FLOOR, name) for name in model.architecture.outputs}
    for name, prop in model.properties.items():
        if prop.qualifiers:
            floors[name] = min(floors[name], spells.LEAST_FOR_RELATION)
    links = dict.fromkeys(VALUE_CHANNELS.values(), spells.LEAST_FOR_VALUE)
    links |= {ENDED: 0, SAME: references.LEAST_VOTE}
    return np.array([[[links.get(name, floor)]] for name, floor in floors.items()], np.float32)
