import shutil

import pytest
from bank import TOP, save_bank
from club import save_club


@pytest.fixture(scope="session")
def saved_bank(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bank")
    save_bank(server, folder).connection.close()
    return folder


@pytest.fixture(scope="session")
def copy_club(server, tmp_path_factory):
    """`copy_club()` gives a new folder with the club's sample and mapping."""
    saved = tmp_path_factory.mktemp("club")
    save_club(server, saved)
    return lambda: shutil.copytree(saved, tmp_path_factory.mktemp("copy") / "club")


@pytest.fixture
def bank_file(saved_bank, tmp_path):
    """`bank_file(text)` writes a dual-run file beside a copy of the bank."""
    shutil.copytree(saved_bank, tmp_path / "bank")

    def write(text):
        (tmp_path / "bank/dual.toml").write_text(TOP + text, encoding="utf-8")
        return tmp_path / "bank/dual.toml"

    return write
