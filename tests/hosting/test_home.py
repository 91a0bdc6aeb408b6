import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from crowd.hosting.home import Home
from dialoguegraph.errors import Refused


def test_processes_that_start_together_get_one_secret_which_no_other_folder_has(tmp_path):
    home = Home(tmp_path / "one")
    with ThreadPoolExecutor(8) as pool:
        (key,) = set(pool.map(Home.secret_key, [home] * 8))
    assert len(key) >= 50
    assert key != Home(tmp_path / "other").secret_key()


def test_existing_folder_keeps_its_permissions(tmp_path):
    tmp_path.chmod(0o750)
    Home(tmp_path).prepare()
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o750


def test_file_in_place_of_the_data_folder_is_refused(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(Refused, match="Set DIALOGUEGRAPH_HOME"):
        Home(tmp_path / "taken").prepare()
