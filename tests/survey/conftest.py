import pytest
from painted import by_colour

import linepatrol
from linepatrol.runtime.looks import TwoLooks


@pytest.fixture
def model():
    """The default model's card around a detector of painted photos. `looked` lists its calls."""
    model = linepatrol.load_model()
    detector, model.looked = TwoLooks(by_colour, model.classes, model.card.looks), []
    model.detector = lambda photo: model.looked.append(photo.name) or detector(photo)
    return model
