import pytest

from tests.support.soak import soak


@pytest.mark.slow
def test_rough_nights_leave_the_catalog_of_quiet_ones(tmp_path, new_database):
    databases = (None, new_database())
    tally = soak(tmp_path, services=60, nights=2, kills=4, seed=1, databases=databases)

    assert tally["kills"] == 4
    assert min(tally["outages"], tally["temporary redirects"], tally["changes"]) > 0
