import pytest
import torch


def pytest_configure(config):
    config.addinivalue_line("markers", "control(*outcomes): holds a deliberate fault, and must end in one of these")


def pytest_collection_modifyitems(config, items):
    if not config.pluginmanager.has_plugin("triton-compat"):
        for item in items:
            if item.get_closest_marker("control"):
                item.add_marker(pytest.mark.skip(reason="a deliberate fault, which only triton-compat runs"))


@pytest.fixture(autouse=True)
def seeded_gpu():
    if not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    torch.manual_seed(0)
