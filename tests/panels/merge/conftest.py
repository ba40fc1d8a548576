import pytest


@pytest.fixture
def merge(user):
    """The Merge tab, playing fast."""
    tab = user.open("Merge")
    tab.timeline.speed.setValue(20)
    return tab


@pytest.fixture
def played(user, merge):
    """Waits until a run has played to its end."""

    def wait():
        user.wait(lambda: not merge.timeline.direction and user.dock.is_idle())
        assert not user.dock.status.is_error, user.status

    return wait


@pytest.fixture
def merged(user, merge, played, viewer, photo):
    """The Merge tab at the end of a run on the photograph, with σ = 20."""
    viewer.add_image(photo)
    viewer.reset_view()
    user.wait()
    user.dock.header.form.set(sigma=20)
    played()
    return merge
