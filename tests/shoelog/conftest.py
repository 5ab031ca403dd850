import pytest


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Writes a file in the working folder, so that messages start with its bare name."""
    monkeypatch.chdir(tmp_path)

    def save(content, name="a.shoe"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return save
