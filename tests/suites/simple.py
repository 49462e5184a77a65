from kernels import check_a_copy


def test_copy():
    """interpreted"""
    check_a_copy()
