import pytest


@pytest.fixture(scope="session")
def tiny_recipe(tmp_path_factory):
    path = tmp_path_factory.mktemp("recipe") / "tiny.toml"
    path.write_text(
        """
        net = {backbone = "test_convnext", pretrained = false, width = 16}
        looks = {size = 128, string_diagonal = 128, string_width = 32, max_strings = 2}
        views = {shapes = [[128, 96]]}
        optimiser = {batch = 4, rate = 3e-3, backbone_rate = 1.0}
        validation = {times = 4}
        """
    )
    return path
