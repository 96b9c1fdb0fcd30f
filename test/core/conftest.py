import pytest

from mil_hand_detection import _core


@pytest.fixture(params=_core.instruction_sets())
def instruction_set(request):
    """Runs the test on each instruction set that this processor has."""
    before = _core.instruction_set()
    _core.use_instruction_set(request.param)
    yield request.param
    _core.use_instruction_set(before)
